#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/mps/private_mps.hpp"
#endif

namespace gpuvet::mps {
namespace {

#ifdef GPUVET_WORKER
void measure_overlap(Context& context) {
  using namespace experiments;
  const MpsDaemon daemon(usable_program(context));
  Group clients(context, 2, daemon.client_environment());
  require_attached(daemon, clients);
  const Race shared = race(clients, 2, by_clock(200 * millisecond_ns));
  record_sharing(context, clients, shared);
  context.detail("mps_client", true);
  context.detail("listed_by_daemon", daemon.lists_client(clients.at(0).pid()));
  record_lanes(context, shared, "client", 27'000);
  context.metric("overlap", shared.analysis.overlap_percent);
  context.metric("fairness", shared.analysis.fairness_percent);
}
#endif

std::string describe_overlap(const Evidence& evidence) {
  return fmt::format(
      "Under MPS, the kernels of two processes ran side by side {:.0f}% of the time.",
      metric_value(evidence.record, "overlap"));
}

}  // namespace

Descriptor overlap() {
  return {.purpose = "MPS clients attach, and their kernels run side by side.",
          .method = "The experiment of timeslice.two_processes, under a private MPS daemon.",
          .kind = Kind::in_processes,
          .metrics = {{.name = "overlap",
                       .unit = "%",
                       .counts = "of the time in which both were under way",
                       .assessed = true},
                      {.name = "fairness",
                       .unit = "%",
                       .counts = "the least time got, of the most",
                       .assessed = true}},
          .assess = sharing_rules::assess,
          .note = sharing_rules::note,
          .describe = describe_overlap,
          .measure = GPUVET_MEASURE(measure_overlap)};
}

}  // namespace gpuvet::mps
