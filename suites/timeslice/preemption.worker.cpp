#include "suites/measurements.hpp"
#include "suites/sharing/experiments.hpp"

namespace gpuvet::timeslice {

void measure_preemption(Context& context) {
  using namespace experiments;
  Participants group(context, 2);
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

}  // namespace gpuvet::timeslice
