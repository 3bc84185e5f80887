#pragma once

#include <driver_types.h>

#include <cstdint>

#include "kernels/host_device.hpp"

/// Kernels that note when they ran, while doing work that the host can verify. None of them waits
/// for anything without a limit.
namespace gpuvet::kernels {

/// The work is a congruential generator: a kernel takes its steps one by one, and the host jumps.
inline constexpr std::uint32_t step_factor = 1664525;
inline constexpr std::uint32_t step_addend = 1013904223;

GPUVET_HOST_DEVICE std::uint32_t state_after(std::uint32_t state, std::uint64_t steps) {
  std::uint32_t factor = step_factor;
  std::uint32_t addend = step_addend;
  for (; steps > 0; steps >>= 1U) {
    if ((steps & 1U) != 0) state = (state * factor) + addend;
    addend *= factor + 1;
    factor *= factor;
  }
  return state;
}

/// Each block ends after `duration_ns` or after `steps`, whichever comes first.
struct Work {
  std::uint64_t duration_ns = 0;
  std::uint64_t steps = ~std::uint64_t{0};
  std::uint32_t seed = 0;
  unsigned blocks = 1;
  unsigned threads = 1;
  /// Keeps values in each thread's registers and in shared memory, and verifies them at the end.
  bool hold_state = false;
};

/// Starts as zeros. What is not said to be of all blocks is the first block's.
struct Trace {
  unsigned long long start_ns;
  /// Of the last block to end.
  unsigned long long end_ns;
  std::uint64_t steps;
  std::uint32_t state;
  /// The least time between two different readings of the timer.
  std::uint32_t timer_step_ns;
  /// Times in which the kernel did not run.
  std::uint32_t gap_count;
  /// Held values that had changed, in all blocks.
  std::uint32_t wrong;
  std::uint32_t resident;
  /// The most blocks that had begun and not ended at one time.
  std::uint32_t most_resident;
  /// A bit for each SM that a block ran on.
  std::uint32_t sms[8];
};

/// Where each gap began and ended. Gaps beyond the capacity are only counted.
struct Gaps {
  static constexpr unsigned capacity = 1024;
  std::uint64_t edges_ns[2 * capacity];
};

/// A pause is a gap when it is longer than this, and than three steps of the timer.
inline constexpr std::uint64_t least_gap_ns = 20'000;

/// `gaps` may be null.
[[nodiscard]] cudaError_t work(const Work& what, Trace* trace, Gaps* gaps, cudaStream_t stream);

/// Words that a copy is about to change, and what they will hold.
struct Watch {
  static constexpr unsigned places = 4;
  const std::uint32_t* word[places];
  std::uint32_t awaited[places];
  std::uint64_t duration_ns;
};

/// When each word was first seen changed; zero if it never was.
struct WatchTimes {
  std::uint64_t time_ns[Watch::places];
};

[[nodiscard]] cudaError_t watch(const Watch& what, WatchTimes* watched, cudaStream_t stream);

/// The least that a kernel can verifiably do: it adds one.
[[nodiscard]] cudaError_t count(std::uint32_t* counter, cudaStream_t stream);

}  // namespace gpuvet::kernels
