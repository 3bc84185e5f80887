#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::timeslice {

Descriptor preemption() {
  return {
      .purpose = "Registers and shared memory survive preemption.",
      .method =
          "Two processes each put 1,024 threads on every SM. Each thread keeps 24 changing "
          "registers and 8 words of shared memory, and verifies them after 150 ms of time slicing.",
      .execution = {.worker_context = false, .starts_processes = true},
      .requirements = sharing_rules::several_processes(),
      .metrics = {{.name = "switch",
                   .unit = "us",
                   .better = Better::lower,
                   .counts = "time from one process's stop to the other's start, with full SMs"},
                  {.name = "preemptions",
                   .unit = "times",
                   .better = Better::none,
                   .counts = "interruptions seen in both processes' timestamps"}},
      .note = [](const Evidence& seen) {
        return "per switch; " + figure_text(metric_value(seen.record, "preemptions")) +
               " preemptions";
      }};
}

}  // namespace gpuvet::timeslice
