#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// The limit of something that each SM does `per_clock` times a cycle, in units of `unit_size`.
inline Limit sm_limit(const Evidence& evidence, int per_clock, double unit_size) {
  const Gpu& gpu = evidence.gpu;
  const double per_mhz = 1e6 * per_clock * gpu.sm_count / unit_size;
  // Without NVML the top clock is unknown. GeForce cards boost by up to a third.
  const double top_mhz = gpu.max_sm_clock_mhz > 0
                             ? std::max(gpu.max_sm_clock_mhz, gpu.rated_sm_clock_mhz)
                             : gpu.rated_sm_clock_mhz * 1.35;
  return {.peak = per_mhz * gpu.rated_sm_clock_mhz,
          .ceiling = per_mhz * top_mhz,
          .basis = fmt::format("{} SMs x {} per clock x {} MHz", gpu.sm_count, per_clock,
                               gpu.rated_sm_clock_mhz)};
}

}  // namespace gpuvet
