#include "suites/measurements.hpp"
#include "suites/mps/private_mps.hpp"

namespace gpuvet::mps {

void measure_overlap(Context& context) {
  using namespace experiments;
  const MpsDaemon daemon(usable_program(context));
  Participants clients(context, 2, daemon.client_environment());
  require_attached(daemon, clients);
  const Race shared = race(clients, 2, by_clock(200 * millisecond_ns));
  record_sharing(context, clients, shared);
  context.detail("mps_client", true);
  context.detail("listed_by_daemon", daemon.lists_client(clients.at(0).pid()));
  record_lanes(context, shared, "client", 27'000);
  context.metric("overlap", shared.analysis.overlap_percent);
  context.metric("fairness", shared.analysis.fairness_percent);
}

}  // namespace gpuvet::mps
