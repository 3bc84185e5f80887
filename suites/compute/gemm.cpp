#include "suites/compute/gemm.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/model/check/clock_causes.hpp"
#include "suites/catalogue.hpp"
#include "suites/compute/peaks.hpp"

/// GEMMs by cuBLASLt, one check a precision.
namespace gpuvet::compute {
namespace {

std::optional<Limit> limit_at_held_clock(const Evidence& evidence, NumberFormat format) {
  auto limit = gemm_limit(evidence, format);
  const double held_mhz = metric_value(evidence.record, "held_clock");
  if (!limit || !(limit->peak > 0) || !(held_mhz > 0)) return std::nullopt;
  limit->peak *= held_mhz / evidence.gpu.rated_sm_clock_mhz;
  limit->basis = "the peak at the clock measured under load";
  return limit;
}

/// It stays high on a GPU that is only throttled, and falls on one that is broken.
std::optional<double> percent_at_held_clock(const Evidence& evidence, NumberFormat format) {
  const auto limit = limit_at_held_clock(evidence, format);
  if (!limit) return std::nullopt;
  return 100 * metric_value(evidence.record, "sustained") / limit->peak;
}

std::optional<Finding> explain_slow_gemm(const Evidence& evidence, NumberFormat format) {
  // A healthy H200 gives 76 to 94%, depending on the precision.
  constexpr double healthy_percent = 60;
  const double held_mhz = metric_value(evidence.record, "held_clock");
  const auto percent = percent_at_held_clock(evidence, format);
  std::optional<Finding> cause = clock_cause(evidence, held_mhz);
  if (!percent) return cause;
  if (*percent < healthy_percent && !protective_slowdown(evidence)) {
    cause = finding("compute.slow_at_clock",
                    "GEMMs are slow, even allowing for the clock that the GPU ran at.");
  }
  if (cause) {
    cause->evidence.push_back(fmt::format("{:.0f}% of the peak at the measured clock of {} MHz",
                                          *percent, figure_text(held_mhz)));
  }
  return cause;
}

std::string gemm_note(const Evidence& evidence, NumberFormat format) {
  const std::string note =
      "sustained; burst " + figure_text(metric_value(evidence.record, "burst"));
  const std::string held = figure_text(metric_value(evidence.record, "held_clock"));
  const auto percent = percent_at_held_clock(evidence, format);
  return note + (percent ? fmt::format("; {:.0f}% of peak at {} MHz", *percent, held)
                         : "; " + held + " MHz");
}

std::string bound_text(const Precision& precision) {
  if (precision.spread_error == 0) return "exactly";
  return fmt::format(
      "within 2^{:.0f} of its magnitude plus 2^{:.0f} of the elements' standard deviation",
      std::log2(precision.relative_error), std::log2(precision.spread_error));
}

Descriptor gemm(const Precision& precision) {
  const NumberFormat format = precision.input;
  const char* unit = format == NumberFormat::int8 ? "TOP/s" : "TFLOP/s";
  const auto limit = [=](const Evidence& seen) { return gemm_limit(seen, format); };
  const auto at_held_clock = [=](const Evidence& seen) {
    return limit_at_held_clock(seen, format);
  };
  return {
      .purpose =
          fmt::format("{} matrix multiplications (GEMMs) are correct and fast.", precision.name),
      .method =
          fmt::format("cuBLASLt multiplies random matrices with M = N = {}{}. A simple reference "
                      "kernel recomputes the first GEMM, and every element must agree {}. Each "
                      "repeat must equal the first bit for bit.",
                      precision.order,
                      precision.depth_factor == 1
                          ? ""
                          : fmt::format(" and K = {}", precision.order * precision.depth_factor),
                      bound_text(precision)),
      .precision = precision.name,
      .deadline_seconds = 60,
      .requirements = {.driver_cuda_version = fmt::format("{}.{}", precision.cuda_version / 1000,
                                                          precision.cuda_version % 1000 / 10),
                       .compute_capability = precision.compute_capability},
      .metrics =
          {{.name = "sustained",
            .unit = unit,
            .counts = "2 x M x N x K operations per GEMM; the mean over the timed period, after a "
                      "warm-up",
            .limit = limit},
           {.name = "burst",
            .unit = unit,
            .counts =
                "2 x M x N x K operations per GEMM; the median of ten GEMMs after an idle period",
            .limit = limit},
           {.name = "sustained_at_held_clock",
            .unit = unit,
            .counts = "the sustained rate, compared with the peak at the measured clock",
            .limit = at_held_clock},
           {.name = "held_clock",
            .unit = "MHz",
            .better = Better::none,
            .counts = "SM cycles per unit of time in the timed period, read on the GPU"}},
      .explain_low = [=](const Evidence& seen) { return explain_slow_gemm(seen, format); },
      .note = [=](const Evidence& seen) { return gemm_note(seen, format); }};
}

}  // namespace

Descriptor gemm_fp64() {
  return gemm(fp64_precision);
}

Descriptor gemm_fp32() {
  return gemm(fp32_precision);
}

Descriptor gemm_tf32() {
  return gemm(tf32_precision);
}

Descriptor gemm_fp16() {
  return gemm(fp16_precision);
}

Descriptor gemm_bf16() {
  Descriptor check = gemm(bf16_precision);
  check.level = Level::quick;
  check.injects = {"wrong-product"};
  return check;
}

Descriptor gemm_fp8() {
  return gemm(fp8_precision);
}

Descriptor gemm_fp4() {
  return gemm(fp4_precision);
}

Descriptor gemm_int8() {
  Descriptor check = gemm(int8_precision);
  check.version = 2;
  return check;
}

}  // namespace gpuvet::compute
