#pragma once

#include <driver_types.h>

#include <cstdint>

/// Kernels that read the GPU's own timers.
namespace gpuvet::kernels {

struct SpinReport {
  std::uint64_t elapsed_ns;
  /// Time in which the kernel did not run, because another context had the GPU.
  std::uint64_t lost_ns;
};

/// One thread watches the timer for `duration_ns`. `report` may be null.
[[nodiscard]] cudaError_t spin(std::uint64_t duration_ns, SpinReport* report, cudaStream_t stream);

/// Each SM has a cycle counter of its own. Two sets of stamps give the clock held between them.
struct ClockStamps {
  static constexpr unsigned capacity = 256;

  /// Zero for an SM that no block reached.
  std::uint64_t time_ns[capacity];
  std::uint64_t cycles[capacity];
};

[[nodiscard]] cudaError_t stamp_clocks(ClockStamps* stamps, unsigned sm_count, cudaStream_t stream);

}  // namespace gpuvet::kernels
