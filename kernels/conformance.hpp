#pragma once

#include <driver_types.h>

#include <cstdint>

/// Kernels whose every result CUDA documents. Each writes into a struct that starts as zeros.
namespace gpuvet::kernels {

/// What `threads` threads, numbered from 0, leave when each does one operation of each kind.
struct Atomics {
  static constexpr unsigned threads = 1U << 14U;

  /// Of the numbers, times 2^20.
  unsigned long long sum;
  /// Of ones.
  double double_count;
  float float_count;
  /// Counted by a compare-and-swap loop, and in each block's shared memory.
  unsigned swapped_count;
  unsigned shared_count;
  unsigned max;
  /// Of the numbers' cubes.
  unsigned exclusive_or;
  /// Counted modulo 1,000 by atomicInc.
  unsigned wrapped_count;
};
[[nodiscard]] cudaError_t atomics(Atomics* results, cudaStream_t stream);

/// What each lane of a warp gets, when lane n holds n * n + 1.
struct WarpResults {
  static constexpr unsigned lanes = 32;

  unsigned from_lane_5[lanes];
  unsigned from_3_below[lanes];
  unsigned from_3_above[lanes];
  unsigned butterfly_sum[lanes];
  /// Of the lanes whose number 3 divides.
  unsigned ballot[lanes];
  /// Bit 0: any lane is 31. Bit 1: all lanes are below 31.
  unsigned votes[lanes];
};
[[nodiscard]] cudaError_t warp_operations(WarpResults* results, cudaStream_t stream);

/// One set of operands, and what each operation gives in each rounding mode.
template <class Real>
struct Arithmetic {
  enum Operation : std::uint8_t { add, multiply, divide, root, fused, operations };
  enum Mode : std::uint8_t { nearest, to_zero, upward, downward, modes };

  Real a;
  Real b;
  Real c;
  /// a + b, a * b, a / b, the root of |a|, and a * b + c.
  Real results[operations][modes];
};
[[nodiscard]] cudaError_t round_all(Arithmetic<float>* cases, unsigned count, cudaStream_t stream);
[[nodiscard]] cudaError_t round_all(Arithmetic<double>* cases, unsigned count, cudaStream_t stream);

/// In each round every block writes a value, all wait, and each reads its neighbour's.
struct Exchange {
  static constexpr unsigned most_blocks = 256;
  static constexpr unsigned rounds = 50;

  unsigned slots[most_blocks];
  /// How many of those reads gave this round's value.
  unsigned fresh_reads;
};
/// Through device memory, with the whole grid's barrier.
[[nodiscard]] cudaError_t exchange_in_grid(Exchange* exchange, unsigned blocks,
                                           cudaStream_t stream);
/// Through each other's shared memory, in clusters of cluster_blocks. From compute capability 9.0;
/// cudaErrorNotSupported in a build without such code.
inline constexpr unsigned cluster_blocks = 4;
[[nodiscard]] cudaError_t exchange_in_clusters(Exchange* exchange, unsigned blocks,
                                               cudaStream_t stream);

/// A kernel that does nothing, in any shape, possible or not.
[[nodiscard]] cudaError_t launch_empty(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                                       cudaStream_t stream);

}  // namespace gpuvet::kernels
