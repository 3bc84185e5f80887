#pragma once

#include <driver_types.h>

#include <cstdint>

/// Work for one kind of unit of an SM. Every block does the same, so blocks can be compared.
namespace gpuvet::kernels {

enum class Unit : std::uint8_t { integer, fp32, fp64, special, tensor, shared };

inline constexpr unsigned unit_threads = 512;

struct UnitWork {
  Unit unit = Unit::integer;
  std::uint32_t seed = 0;
  /// How often each thread solves its problem. Odd, or an error in a high bit would cancel out.
  unsigned rounds = 1;
  /// At least 32 KiB. With all that an SM offers, no two blocks share one.
  unsigned shared_bytes = 0;
  /// On this SM, one thread's operand has a flipped bit in one round.
  int wrong_sm = -1;
  /// This SM does a quarter more rounds, and throws them away.
  int slow_sm = -1;
};

struct UnitAnswer {
  /// The sum of the rounds' answers.
  std::uint32_t bits;
  /// For the special functions, whose last bits no host can predict: the first round's total.
  float approximate;
};

struct BlockReport {
  unsigned sm;
  /// Zero for a block that never ran.
  std::uint64_t elapsed_ns;
  std::uint64_t cycles;
  UnitAnswer answers[unit_threads];
};

/// Each block fills one of `reports`. The tensor unit needs compute capability 7.0.
[[nodiscard]] cudaError_t exercise_unit(const UnitWork& work, BlockReport* reports, unsigned blocks,
                                        cudaStream_t stream);

}  // namespace gpuvet::kernels
