#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::bandwidth {
namespace {

MetricSpec load_latency(const char* name) {
  return {.name = name, .unit = "ns", .better = Better::lower, .counts = "time a dependent load"};
}

}  // namespace

Descriptor memory_latency() {
  return {
      .purpose = "How long a kernel waits for device memory, L2 and host memory.",
      .method =
          "One thread follows a scattered chain of pointers, and must end where the host "
          "computes that it will.",
      .execution = {.uses_host_link = true},
      .metrics = {load_latency("device_memory"), load_latency("l2"), load_latency("host_memory")},
      .note = [](const Evidence& seen) {
        return fmt::format("device memory; L2 {}, host {}",
                           figure_text(metric_value(seen.record, "l2")),
                           figure_text(metric_value(seen.record, "host_memory")));
      }};
}

}  // namespace gpuvet::bandwidth
