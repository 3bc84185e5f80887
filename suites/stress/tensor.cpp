#include "suites/catalogue.hpp"
#include "suites/compute/peaks.hpp"
#include "suites/stress/products.hpp"
#include "suites/stress/rules.hpp"

/// Matrix products for minutes on end.
namespace gpuvet::stress {
namespace {

using kernels::NumberFormat;

NumberFormat training_format(const Gpu& gpu) {
  if (capability(gpu) >= 80) return NumberFormat::bf16;
  return capability(gpu) >= 70 ? NumberFormat::fp16 : NumberFormat::fp32;
}

#ifdef GPUVET_WORKER
/// The output is FP32, since a narrower one would round a small error away.
compute::Precision long_sums(NumberFormat input) {
  return {.name = "",
          .input = input,
          .output = NumberFormat::fp32,
          .order = 4096,
          .depth_factor = 16,
          .relative_error = 0x1p-23,
          .spread_error = 0x1p-7};
}

void hold_training_format(Context& context) {
  hold_products(context, long_sums(training_format(context.gpu())));
}

void step_training_format(Context& context) {
  step_products(context, long_sums(training_format(context.gpu())));
}

void hold_tf32(Context& context) {
  compute::Precision precision = long_sums(NumberFormat::tf32);
  precision.operands = kernels::Operands::positive;
  // Tensor cores round sums towards zero, and with one sign those errors add up.
  precision.relative_error = 0x1p-8;
  precision.spread_error = 0;
  hold_products(context, precision);
}
#endif

MetricSpec product_rate(std::function<NumberFormat(const Gpu&)> format) {
  return {
      .name = "rate",
      .unit = "TFLOP/s",
      .counts = "2 x order^2 x depth a product, over the time under load, verification included",
      .limit = [format = std::move(format)](const Evidence& seen) {
        return compute::gemm_limit(seen, format(seen.gpu));
      }};
}

}  // namespace

Descriptor tensor() {
  return held(
      {.purpose = "The GPU stays right and fast at its full power.",
       .method = "Repeats one BF16 product of order 4096 and depth 65536 (FP16 before Ampere, FP32 "
                 "before Volta). A plain kernel computes the first again, and each repeat must "
                 "equal it bit for bit.",
       .duration_weight = 30,
       .injects = {"wrong-product"},
       .metrics = {product_rate(training_format)},
       .measure = GPUVET_MEASURE(hold_training_format)},
      Load::steady);
}

Descriptor tensor_tf32() {
  return held({.purpose = "The same at higher clocks, where a marginal GPU errs first.",
               .method = "As stress.tensor, in TF32 on operands from 0 to 10. They toggle fewer "
                         "bits, so the power limit allows a higher clock.",
               .duration_weight = 15,
               .injects = {"wrong-product"},
               .requirements = {.compute_capability = 80},
               .metrics = {product_rate([](const Gpu&) { return NumberFormat::tf32; })},
               .measure = GPUVET_MEASURE(hold_tf32)},
              Load::steady);
}

Descriptor power_steps() {
  return held({.purpose = "The GPU and its power supply bear steps between idle and full load.",
               .method = "The products of stress.tensor, on and off in steps of 1, 0.25 and 0.05 "
                         "s. All GPUs step at the same moments.",
               .duration_weight = 15,
               .metrics = {product_rate(training_format)},
               .measure = GPUVET_MEASURE(step_training_format)},
              Load::varying);
}

}  // namespace gpuvet::stress
