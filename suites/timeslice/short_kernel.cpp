#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/sharing/experiments.hpp"
#endif

namespace gpuvet::timeslice {
namespace {

#ifdef GPUVET_WORKER
void measure_short_kernel(Context& context) {
  Group group(context, 2);
  context.detail("mps_client", group.openings().back().mps_client);
  context.duration("alone", 1e6, group.at(1).ask({.action = Action::short_kernels}).seconds);
  context.duration("behind_long", 1e6, experiments::waits_behind_long_kernel(group));
}
#endif

}  // namespace

Descriptor short_kernel() {
  return {.purpose = "How long a short kernel waits behind another process's long one.",
          .method =
              "Launches 15 short kernels at uneven times. Those count whose timestamps show that "
              "they met the long one.",
          .kind = Kind::in_processes,
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "behind_long",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "host time from launch to end"},
                      {.name = "alone",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "the same with the other process idle"}},
          .note =
              [](const Evidence& seen) {
                return figure_text(metric_value(seen.record, "alone")) + " alone" +
                       (sharing_rules::under_mps(seen.record) ? "; under MPS" : "");
              },
          .measure = GPUVET_MEASURE(measure_short_kernel)};
}

}  // namespace gpuvet::timeslice
