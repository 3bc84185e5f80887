#pragma once

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet {

/// `thorough` adds the infoROM's checksum, which takes 70 ms.
Health read_health(const Nvml& library, nvml::Device device, bool thorough);

}  // namespace gpuvet
