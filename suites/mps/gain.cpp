#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "harness/util/statistics.hpp"
#include "suites/mps/private_mps.hpp"
#endif

namespace gpuvet::mps {
namespace {

#ifdef GPUVET_WORKER
struct Performance {
  double steps_per_us = 0;
  double wait_us = 0;
};

Performance performance_of(Group& pair) {
  using namespace experiments;
  // The waits come first, and wake the clocks.
  const double wait_us = 1e6 * median(waits_behind_long_kernel(pair));
  return {.steps_per_us = race(pair, 2, by_clock(100 * millisecond_ns)).steps_per_us(),
          .wait_us = wait_us};
}

void measure_gain(Context& context) {
  const std::string program = usable_program(context);
  const Performance sliced = [&] {
    Group processes(context, 2);
    return performance_of(processes);
  }();
  const MpsDaemon daemon(program);
  Group clients(context, 2, daemon.client_environment());
  require_attached(daemon, clients);
  const Performance shared = performance_of(clients);
  context.metric("throughput", shared.steps_per_us / sliced.steps_per_us);
  context.metric("wait", shared.wait_us);
  context.metric("wait_without", sliced.wait_us);
}
#endif

Findings assess_gain(const Evidence& evidence) {
  const double gain = metric_value(evidence.record, "throughput");
  if (gain >= 1.2) return {};
  return {finding("mps.no_gain",
                  fmt::format("MPS gave {:.2f} times the throughput; about 2 is usual.", gain))};
}

}  // namespace

Descriptor gain() {
  return {.purpose = "What MPS gains over time-slicing.",
          .method =
              "Two processes work, and one launches short kernels behind the other's long one: "
              "first without MPS, then with it. Their kernels have one thread, which is MPS's best "
              "case.",
          .kind = Kind::in_processes,
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "throughput",
                       .unit = "x",
                       .counts = "verified work with MPS, over that without",
                       .assessed = true},
                      {.name = "wait",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "a short kernel's time from launch to end, with MPS"},
                      {.name = "wait_without",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "the same without"}},
          .assess = assess_gain,
          .note =
              [](const Evidence& seen) {
                return fmt::format("a short kernel takes {} us, not {}",
                                   figure_text(metric_value(seen.record, "wait")),
                                   figure_text(metric_value(seen.record, "wait_without")));
              },
          .measure = GPUVET_MEASURE(measure_gain)};
}

}  // namespace gpuvet::mps
