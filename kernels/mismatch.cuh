#pragma once

#include "kernels/mismatch_log.hpp"

namespace gpuvet::kernels {

__device__ __forceinline__ std::uint32_t differing_bits(uint4 a, uint4 b) {
  return (a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w);
}

__device__ inline void log_word(MismatchLog* log, std::uint64_t position, uint2 expected_halves,
                                uint2 found_halves) {
  const std::uint64_t expected = (std::uint64_t{expected_halves.y} << 32U) | expected_halves.x;
  const std::uint64_t found = (std::uint64_t{found_halves.y} << 32U) | found_halves.x;
  if (expected == found) return;
  const unsigned long long slot = atomicAdd(&log->count, 1ULL);
  if (slot < MismatchLog::capacity) {
    log->first[slot] = {.position = position, .expected = expected, .found = found};
  }
  // Read first: when everything is wrong, billions of threads come here.
  if (((expected ^ found) & ~log->bits) != 0) atomicOr(&log->bits, expected ^ found);
}

/// Out of line, to keep the rare path out of the kernels that are timed.
__device__ __noinline__ inline void log_element(MismatchLog* log, std::uint64_t position,
                                                uint4 expected, uint4 found) {
  log_word(log, position, {expected.x, expected.y}, {found.x, found.y});
  log_word(log, position + 8, {expected.z, expected.w}, {found.z, found.w});
}

}  // namespace gpuvet::kernels
