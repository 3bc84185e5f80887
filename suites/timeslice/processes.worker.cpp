#include "suites/measurements.hpp"
#include "suites/sharing/experiments.hpp"

namespace gpuvet::timeslice {
namespace {

void measure_processes(Context& context, std::size_t count) {
  using namespace experiments;
  Participants group(context, count);
  const std::uint64_t duration_ns = 100 * millisecond_ns * count;
  context.parameter("duration_ms", std::size_t{duration_ns / millisecond_ns});
  const Race alone = race(group, 1, by_clock(40 * millisecond_ns));
  const Race shared = race(group, count, by_clock(duration_ns));
  record_sharing(context, group, shared);
  record_lanes(context, shared, "process", 27'000);
  // Kernels that are never interrupted have neither slices nor switches.
  const auto record = [&](const char* name, const std::vector<double>& samples_us) {
    if (samples_us.empty()) {
      context.metric(name, 0);
    } else {
      context.duration(name, 1, samples_us);
    }
  };
  record("slice", shared.analysis.slices_us);
  record("switch", shared.analysis.switches_us);
  context.metric("fairness", shared.analysis.fairness_percent);
  context.metric("throughput", 100 * shared.steps_per_us() / alone.steps_per_us());
}

}  // namespace

void measure_two_processes(Context& context) {
  measure_processes(context, 2);
}

void measure_four_processes(Context& context) {
  measure_processes(context, 4);
}

}  // namespace gpuvet::timeslice
