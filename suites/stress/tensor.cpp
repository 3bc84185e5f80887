#include "suites/stress/tensor.hpp"

#include "suites/catalogue.hpp"
#include "suites/compute/peaks.hpp"
#include "suites/stress/rules.hpp"

/// GEMMs for minutes on end.
namespace gpuvet::stress {
namespace {

MetricSpec gemm_rate(std::function<NumberFormat(const Gpu&)> format) {
  return {.name = "rate",
          .unit = "TFLOP/s",
          .counts =
              "2 x M x N x K operations per GEMM, over the time under load, verification included",
          .limit = [format = std::move(format)](const Evidence& seen) {
            return compute::gemm_limit(seen, format(seen.gpu));
          }};
}

}  // namespace

Descriptor tensor() {
  return held({.purpose = "The GPU stays correct and fast at full power.",
               .method = "Repeats one BF16 GEMM with M = N = 4096 and K = 65536 (FP16 before "
                         "Ampere, FP32 before Volta). A simple reference kernel recomputes the "
                         "first, and each repeat must equal the first bit for bit.",
               .precision = "BF16",
               .duration_weight = 30,
               .injects = {"wrong-product"},
               .metrics = {gemm_rate(training_format)}},
              Load::steady);
}

Descriptor tensor_tf32() {
  return held(
      {.purpose = "The GPU stays correct at higher clocks, where a marginal GPU fails first.",
       .method = "As stress.tensor, in TF32 on operands from 0 to 10. They toggle fewer "
                 "bits, so the power limit allows a higher clock.",
       .precision = "TF32",
       .duration_weight = 15,
       .injects = {"wrong-product"},
       .requirements = {.compute_capability = 80},
       .metrics = {gemm_rate([](const Gpu&) { return NumberFormat::tf32; })}},
      Load::steady);
}

Descriptor power_steps() {
  return held(
      {.purpose = "The GPU and its power supply withstand sudden steps between idle and full load.",
       .method = "The GEMMs of stress.tensor, on and off in steps of 1, 0.25 and 0.05 "
                 "s. All GPUs step at the same moments.",
       .precision = "BF16",
       .duration_weight = 15,
       .metrics = {gemm_rate(training_format)}},
      Load::varying);
}

}  // namespace gpuvet::stress
