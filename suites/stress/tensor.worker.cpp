#include "suites/stress/tensor.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include "suites/compute/gemm_workload.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::stress {
namespace {

/// Verified GEMMs, in batches that last about as long as is asked.
class GemmLoad {
 public:
  GemmLoad(Context& context, const compute::Precision& precision)
      : workload_(context, precision), seconds_each_(workload_.repeat(1).elapsed_seconds) {
    workload_.verify_first();
  }

  void run(double seconds, BurnInLog& burn_in) {
    const double gemms = std::clamp(std::round(seconds / seconds_each_), 1.0, 250.0);
    const compute::Batch batch = workload_.repeat(static_cast<std::size_t>(gemms));
    seconds_each_ = batch.elapsed_seconds / gemms;
    gemm_seconds_ += std::reduce(batch.gemm_seconds.begin(), batch.gemm_seconds.end());
    burn_in.add(gemms * workload_.operations() / 1e12, batch.elapsed_seconds);
  }

  void record(Context& context, const BurnInLog& burn_in) const {
    context.metric("rate", burn_in.mean_rate());
    context.detail("verification_percent", 100 * (1 - (gemm_seconds_ / burn_in.busy_seconds())));
    context.detail("busy_percent", 100 * burn_in.busy_seconds() / burn_in.seconds());
  }

 private:
  compute::GemmWorkload workload_;
  double seconds_each_;
  double gemm_seconds_ = 0;
};

constexpr double longest_batch_seconds = 0.25;

struct Step {
  bool loaded;
  double seconds_left;
};

/// It goes by the clock that all processes share, so all GPUs step together.
Step step_now() {
  constexpr std::array step_seconds{1.0, 0.25, 0.05};
  constexpr double seconds_a_pace = 2;
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  const double length =
      step_seconds.at(static_cast<std::size_t>(now / seconds_a_pace) % step_seconds.size());
  const double into_cycle = std::fmod(now, 2 * length);
  return {.loaded = into_cycle < length, .seconds_left = length - std::fmod(into_cycle, length)};
}

void hold_load(Context& context, const compute::Precision& precision) {
  GemmLoad load(context, precision);
  BurnInLog burn_in = context.start_burn_in();
  while (!burn_in.is_over()) load.run(longest_batch_seconds, burn_in);
  load.record(context, burn_in);
}

void step_load(Context& context, const compute::Precision& precision) {
  GemmLoad load(context, precision);
  BurnInLog burn_in = context.start_burn_in();
  load.run(0, burn_in);
  while (!burn_in.is_over()) {
    const Step step = step_now();
    const double seconds = std::min(step.seconds_left, longest_batch_seconds);
    if (step.loaded) {
      load.run(seconds, burn_in);
    } else {
      burn_in.rest(seconds);
    }
  }
  load.record(context, burn_in);
}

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

}  // namespace

void measure_tensor(Context& context) {
  hold_load(context, long_sums(training_format(context.gpu())));
}

void measure_tensor_tf32(Context& context) {
  compute::Precision precision = long_sums(NumberFormat::tf32);
  precision.operands = kernels::Operands::positive;
  // Tensor cores round sums towards zero, and with one sign those errors add up.
  precision.relative_error = 0x1p-8;
  precision.spread_error = 0;
  hold_load(context, precision);
}

void measure_power_steps(Context& context) {
  step_load(context, long_sums(training_format(context.gpu())));
}

}  // namespace gpuvet::stress
