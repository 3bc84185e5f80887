#pragma once

#include <functional>

#include "harness/probe/nvml.hpp"

namespace gpuvet {

/// Asks the driver for its facts. Any step can hang, so this runs in a worker, and `report` gets
/// all that is known before each one. `clear_leftovers` is called before the GPUs are described.
void probe(const std::function<void(const Facts&)>& report,
           const std::function<Strings(const Nvml&)>& clear_leftovers);

}  // namespace gpuvet
