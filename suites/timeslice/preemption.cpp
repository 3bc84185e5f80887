#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/sharing/experiments.hpp"
#endif

namespace gpuvet::timeslice {
namespace {

#ifdef GPUVET_WORKER
void measure_preemption(Context& context) {
  using namespace experiments;
  Group group(context, 2);
  if (group.openings().front().mps_client) {
    throw Stopped(
        {.code = "check.not_applicable", .summary = "Under MPS, clients are not preempted."});
  }
  const Race shared =
      race(group, 2, {.action = Action::hold_state, .duration_ns = 150 * millisecond_ns});
  record_sharing(context, group, shared);
  if (shared.analysis.sharing != timeline::Sharing::time_sliced ||
      shared.analysis.slices_us.empty()) {
    throw Stopped({.code = "sharing.not_preempted", .summary = "No kernel was preempted."});
  }
  context.duration("switch", 1, shared.analysis.switches_us);
  context.metric("preemptions",
                 static_cast<double>(shared.lanes[0].size() + shared.lanes[1].size() - 2));
}
#endif

}  // namespace

Descriptor preemption() {
  return {.purpose = "Registers and shared memory survive preemption.",
          .method =
              "Two processes each put 1,024 threads on every SM. Each thread keeps 24 changing "
              "registers and 8 words of shared memory, and verifies them after 150 ms of turns.",
          .kind = Kind::in_processes,
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "switch",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "from one process's stop to the other's start, with full SMs"},
                      {.name = "preemptions",
                       .unit = "times",
                       .better = Better::none,
                       .counts = "breaks in both processes' timestamps"}},
          .note =
              [](const Evidence& seen) {
                return "a switch; " + figure_text(metric_value(seen.record, "preemptions")) +
                       " preemptions";
              },
          .measure = GPUVET_MEASURE(measure_preemption)};
}

}  // namespace gpuvet::timeslice
