#pragma once

#include "kernels/pattern.hpp"
#include "kernels/units.hpp"

/// The problems of units.hpp, as far as the kernels and the host state them alike.
namespace gpuvet::kernels {

inline constexpr unsigned chain_steps = 512;
inline constexpr unsigned special_steps = 128;
inline constexpr unsigned tensor_steps = 32;
inline constexpr unsigned tensor_side = 16;
inline constexpr unsigned tensor_elements = tensor_side * tensor_side;
inline constexpr unsigned warp_lanes = 32;

/// One-to-one, so no error fades.
GPUVET_HOST_DEVICE std::uint32_t chain_step(std::uint32_t x) {
  x = (x * 0x9E3779B1U) + 0x7F4A7C15U;
  return x ^ (x >> 15U);
}

/// Chaotic within (-2, 2), so an error in the last bit grows until it fills the number.
GPUVET_HOST_DEVICE float chain_step(float x) {
  return fmaf(x, x, -1.99F);
}
GPUVET_HOST_DEVICE double chain_step(double x) {
  return fma(x, x, -1.99);
}

template <class Number>
GPUVET_HOST_DEVICE Number chain_start(std::uint32_t bits) {
  if constexpr (static_cast<Number>(0.5) == 0) return bits;
  return static_cast<Number>(bits >> 8U) / static_cast<Number>(1U << 24U);
}

template <class Number>
GPUVET_HOST_DEVICE std::uint32_t folded(Number value) {
  std::uint32_t halves[2] = {};
  memcpy(halves, &value, sizeof value);
  return halves[0] + (3 * halves[1]);
}

/// Four chains, which keep the pipeline full. `flip` is XORed into the first one's start.
template <class Number>
GPUVET_HOST_DEVICE std::uint32_t solve_chains(unsigned thread, std::uint32_t seed,
                                              std::uint32_t flip) {
  const uint4 bits = random_element(thread, seed);
  auto a = chain_start<Number>(bits.x ^ (flip << 16U));
  auto b = chain_start<Number>(bits.y);
  auto c = chain_start<Number>(bits.z);
  auto d = chain_start<Number>(bits.w);
  for (unsigned step = 0; step < chain_steps; step += 8) {
    for (unsigned unrolled = 0; unrolled < 8; ++unrolled) {
      a = chain_step(a);
      b = chain_step(b);
      c = chain_step(c);
      d = chain_step(d);
    }
  }
  return folded(a) + (3 * folded(b)) + (5 * folded(c)) + (7 * folded(d));
}

/// In [1, 2).
GPUVET_HOST_DEVICE float special_argument(std::uint32_t start, unsigned step) {
  const std::uint32_t bits = ((start + (step * 0x9E3779B1U)) >> 9U) | 0x3F800000U;
  float argument = 0;
  memcpy(&argument, &bits, sizeof argument);
  return argument;
}

/// An element of a warp's matrices: 0 and 1 stand on the left, and 2 on the right. One side has
/// whole numbers of ten bits and the other of four, so every sum is exact in FP32.
GPUVET_HOST_DEVICE int tensor_operand(unsigned warp, unsigned matrix, unsigned element,
                                      std::uint32_t seed) {
  const std::uint32_t range = (matrix == 2) == (seed % 2 == 0) ? 1023 : 15;
  const std::uint32_t bits =
      random_element((((warp * 3) + matrix) * tensor_elements) + element, seed).x;
  return static_cast<int>(bits % ((2 * range) + 1)) - static_cast<int>(range);
}

/// The second pass holds the inverse of the first.
GPUVET_HOST_DEVICE std::uint32_t shared_word(unsigned index, unsigned pass, std::uint32_t seed) {
  return ((index + (seed << 16U)) * 0x9E3779B1U) ^ (pass == 0 ? 0U : ~0U);
}

}  // namespace gpuvet::kernels
