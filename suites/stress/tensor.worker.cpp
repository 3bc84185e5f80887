#include "suites/stress/tensor.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include "suites/compute/gemm_workload.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::stress {
namespace {

/// Verified products, in batches that last about as long as is asked.
class ProductLoad {
 public:
  ProductLoad(Context& context, const compute::Precision& precision)
      : workload_(context, precision), seconds_each_(workload_.repeat(1).elapsed_seconds) {
    workload_.verify_first();
  }

  void run(double seconds, Chronicle& chronicle) {
    const double products = std::clamp(std::round(seconds / seconds_each_), 1.0, 250.0);
    const compute::Batch batch = workload_.repeat(static_cast<std::size_t>(products));
    seconds_each_ = batch.elapsed_seconds / products;
    product_seconds_ += std::reduce(batch.product_seconds.begin(), batch.product_seconds.end());
    chronicle.add(products * workload_.operations() / 1e12, batch.elapsed_seconds);
  }

  void record(Context& context, const Chronicle& chronicle) const {
    context.metric("rate", chronicle.mean_rate());
    context.detail("verification_percent",
                   100 * (1 - (product_seconds_ / chronicle.busy_seconds())));
    context.detail("busy_percent", 100 * chronicle.busy_seconds() / chronicle.seconds());
  }

 private:
  compute::GemmWorkload workload_;
  double seconds_each_;
  double product_seconds_ = 0;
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

void hold_products(Context& context, const compute::Precision& precision) {
  ProductLoad load(context, precision);
  Chronicle chronicle = context.start_chronicle();
  while (!chronicle.is_over()) load.run(longest_batch_seconds, chronicle);
  load.record(context, chronicle);
}

void step_products(Context& context, const compute::Precision& precision) {
  ProductLoad load(context, precision);
  Chronicle chronicle = context.start_chronicle();
  load.run(0, chronicle);
  while (!chronicle.is_over()) {
    const Step step = step_now();
    const double seconds = std::min(step.seconds_left, longest_batch_seconds);
    if (step.loaded) {
      load.run(seconds, chronicle);
    } else {
      chronicle.rest(seconds);
    }
  }
  load.record(context, chronicle);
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
  hold_products(context, long_sums(training_format(context.gpu())));
}

void measure_tensor_tf32(Context& context) {
  compute::Precision precision = long_sums(NumberFormat::tf32);
  precision.operands = kernels::Operands::positive;
  // Tensor cores round sums towards zero, and with one sign those errors add up.
  precision.relative_error = 0x1p-8;
  precision.spread_error = 0;
  hold_products(context, precision);
}

void measure_power_steps(Context& context) {
  step_products(context, long_sums(training_format(context.gpu())));
}

}  // namespace gpuvet::stress
