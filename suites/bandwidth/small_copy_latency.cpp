#include "suites/catalogue.hpp"

namespace gpuvet::bandwidth {

Descriptor small_copy_latency() {
  const auto latency = [](const char* name) {
    return MetricSpec{.name = name,
                      .unit = "us",
                      .better = Better::lower,
                      .counts = "host time from the call until the copy completes"};
  };
  return {.purpose = "How long the host waits for a small copy.",
          .method = "Copies 256 pinned bytes and waits, 128 times a sample, and verifies them all.",
          .execution = {.uses_host_link = true},
          .metrics = {latency("to_device"), latency("to_host")},
          .note = [](const Evidence& seen) {
            return "to the device; " + figure_text(metric_value(seen.record, "to_host")) +
                   " us to the host";
          }};
}

}  // namespace gpuvet::bandwidth
