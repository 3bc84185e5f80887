#pragma once

#include <fmt/format.h>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::memory {

/// Completes a check that works on AllMemory.
inline Descriptor over_all_memory(Descriptor check) {
  check.injects = {"memory-bit-flip"};
  check.requirements.inapplicable = [](const Gpu& gpu) {
    return gpu.integrated ? "The GPU shares the host's memory." : "";
  };
  check.metrics.push_back(
      {.name = "covered", .unit = "%", .counts = "memory tested, as a share of the GPU's memory"});
  check.metrics.push_back({.name = "covered_of_free",
                           .unit = "%",
                           .counts = "memory tested, as a share of the free memory"});
  check.note = [](const Evidence& seen) {
    return fmt::format("{:.1f}% of the memory covered", metric_value(seen.record, "covered"));
  };
  return check;
}

}  // namespace gpuvet::memory
