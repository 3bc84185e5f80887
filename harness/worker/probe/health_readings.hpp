#pragma once

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet {

/// `thorough` adds the infoROM's checksum, which takes 70 ms, and the GPU's Activity.
Health read_health(const Nvml& library, nvml::Device device, bool thorough);

}  // namespace gpuvet
