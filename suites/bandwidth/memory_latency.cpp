#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::bandwidth {
namespace {

MetricSpec load_latency(const char* name) {
  return {.name = name, .unit = "ns", .better = Better::lower, .counts = "time per dependent load"};
}

}  // namespace

Descriptor memory_latency() {
  return {
      .purpose = "The latency of device memory, the L2 cache and host memory, as a kernel sees it.",
      .method =
          "One thread follows a scattered chain of pointers, and must end at the position that the "
          "host computes.",
      .execution = {.uses_host_link = true},
      .metrics = {load_latency("device_memory"), load_latency("l2"), load_latency("host_memory")},
      .note = [](const Evidence& seen) {
        return fmt::format("device memory; L2 {} ns, host {} ns",
                           figure_text(metric_value(seen.record, "l2")),
                           figure_text(metric_value(seen.record, "host_memory")));
      }};
}

}  // namespace gpuvet::bandwidth
