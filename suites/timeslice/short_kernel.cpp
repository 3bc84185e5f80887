#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::timeslice {

Descriptor short_kernel() {
  return {.purpose = "How long a short kernel waits behind another process's long one.",
          .method =
              "Launches 15 short kernels at irregular times, and counts those whose timestamps "
              "show that they overlapped the long one's run.",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "behind_long",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "host time from launch to end"},
                      {.name = "alone",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "the same with the other process idle"}},
          .note = [](const Evidence& seen) {
            return figure_text(metric_value(seen.record, "alone")) + " us when alone" +
                   (sharing_rules::under_mps(seen.record) ? "; under MPS" : "");
          }};
}

}  // namespace gpuvet::timeslice
