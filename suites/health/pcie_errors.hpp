#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::health {

/// What sysfs shows of the GPU; empty where it shows nothing.
BusGpu on_bus(const Evidence& evidence);

/// Replays and AER's errors on the GPU's way to the host, beyond what healthy links have.
Findings pcie_errors(const Evidence& evidence);

}  // namespace gpuvet::health
