#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuvet::kernels {

/// `fp8` is E4M3. `tf32` is stored as a float whose low 13 bits are zero.
enum class NumberFormat : std::uint8_t { fp64, fp32, tf32, fp16, bf16, fp8, int8, int32 };

/// Random operands are uniform in [-1, 1), or over all of INT8; or else in [0, 10), and then TF32
/// ones keep every bit of their floats.
enum class Operands : std::uint8_t { around_zero, positive };

constexpr std::size_t size_of(NumberFormat format) {
  switch (format) {
    case NumberFormat::fp64:
      return 8;
    case NumberFormat::fp16:
    case NumberFormat::bf16:
      return 2;
    case NumberFormat::fp8:
    case NumberFormat::int8:
      return 1;
    default:
      return 4;
  }
}

}  // namespace gpuvet::kernels
