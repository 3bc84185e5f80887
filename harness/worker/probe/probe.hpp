#pragma once

#include <functional>

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet {

struct ProbeHooks {
  /// Gets all that is known, before each step.
  std::function<void(const Facts&)> report;
  /// Is called before the GPUs are described. It may be empty.
  std::function<Strings(const Nvml&)> clear_leftovers;
  /// Waits. True asks for the GPUs' health again, and false ends the probe.
  std::function<bool()> wanted_again;
};

/// Asks the driver for its facts. Any step can hang, so this runs in a worker.
void probe(const ProbeHooks& hooks);

/// With this worker's toolkit and architectures.
Tool this_build();

}  // namespace gpuvet
