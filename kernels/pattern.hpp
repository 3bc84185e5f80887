#pragma once

#include <vector_types.h>

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/host_device.hpp"

/// Test data as a function of its position, so that verifying needs no second copy. An element
/// is 16 bytes.
namespace gpuvet::kernels {

enum class PatternKind : std::uint8_t {
  /// Each 64-bit word holds its own position, which exposes addresses that alias.
  address,
  random,
  /// Random floats in [1, 2).
  floats,
  /// What the triad makes of `floats` with this seed and with the next.
  triad,
  /// Every 32-bit word is the seed.
  solid,
  /// The sum of `random` with the seeds from 1 to this one, as 32-bit integers.
  sum,
};

struct Pattern {
  PatternKind kind = PatternKind::random;
  std::uint32_t seed = 0;
  bool inverted = false;
  /// The position of the first byte. A mismatch is reported by its position.
  std::uint64_t origin = 0;

  /// Differs in every bit, so a write that is lost cannot go unseen.
  [[nodiscard]] Pattern inverse() const {
    return {.kind = kind, .seed = seed, .inverted = !inverted, .origin = origin};
  }
};

/// About 15 integer operations: an H200 has time for 55 while it moves one element.
GPUVET_HOST_DEVICE uint4 random_element(std::uint64_t index, std::uint32_t seed) {
  const std::uint32_t key = (seed + 1) * 0x632BE5ABU;
  std::uint32_t mixed = ((static_cast<std::uint32_t>(index) + key) * 0x9E3779B1U) +
                        (static_cast<std::uint32_t>(index >> 32U) * 0x85EBCA77U);
  mixed = (mixed ^ (mixed >> 15U)) * 0x2C1B3C6DU;
  mixed ^= mixed >> 13U;
  const std::uint64_t a = std::uint64_t{mixed} * 0xD2511F53U;
  const std::uint64_t b = std::uint64_t{mixed ^ key} * 0xCD9E8D57U;
  return {static_cast<std::uint32_t>(a ^ (b >> 32U)), static_cast<std::uint32_t>(b ^ (a >> 32U)),
          static_cast<std::uint32_t>((a >> 16U) ^ b), static_cast<std::uint32_t>(a + (b >> 16U))};
}

GPUVET_HOST_DEVICE uint4 floats_element(std::uint64_t index, std::uint32_t seed) {
  constexpr std::uint32_t mantissa = 0x007FFFFF;
  constexpr std::uint32_t one = 0x3F800000;
  const uint4 bits = random_element(index, seed);
  return {(bits.x & mantissa) | one, (bits.y & mantissa) | one, (bits.z & mantissa) | one,
          (bits.w & mantissa) | one};
}

/// b + 3c on the bits of floats. Fused, so that every compiler rounds it alike.
GPUVET_HOST_DEVICE std::uint32_t triad_word(std::uint32_t b_bits, std::uint32_t c_bits) {
  float b = 0;
  float c = 0;
  memcpy(&b, &b_bits, sizeof b);
  memcpy(&c, &c_bits, sizeof c);
  const float sum = fmaf(3.0F, c, b);
  std::uint32_t bits = 0;
  memcpy(&bits, &sum, sizeof bits);
  return bits;
}

GPUVET_HOST_DEVICE uint4 triad_element(uint4 b, uint4 c) {
  return {triad_word(b.x, c.x), triad_word(b.y, c.y), triad_word(b.z, c.z), triad_word(b.w, c.w)};
}

/// `kind` stands apart from `pattern` so that a kernel can make it a constant.
GPUVET_HOST_DEVICE uint4 element_at(PatternKind kind, const Pattern& pattern, std::uint64_t i) {
  const std::uint64_t index = (pattern.origin / sizeof(uint4)) + i;
  uint4 value = random_element(index, pattern.seed);
  if (kind == PatternKind::address) {
    const auto low = static_cast<std::uint32_t>(index * sizeof(uint4));
    const auto high = static_cast<std::uint32_t>((index * sizeof(uint4)) >> 32U);
    value = {low, high, low + 8, high};
  } else if (kind == PatternKind::floats) {
    value = floats_element(index, pattern.seed);
  } else if (kind == PatternKind::triad) {
    value =
        triad_element(floats_element(index, pattern.seed), floats_element(index, pattern.seed + 1));
  } else if (kind == PatternKind::solid) {
    value = {pattern.seed, pattern.seed, pattern.seed, pattern.seed};
  } else if (kind == PatternKind::sum) {
    for (std::uint32_t seed = 1; seed < pattern.seed; ++seed) {
      const uint4 term = random_element(index, seed);
      value = {value.x + term.x, value.y + term.y, value.z + term.z, value.w + term.w};
    }
  }
  const std::uint32_t flip = pattern.inverted ? ~0U : 0U;
  return {value.x ^ flip, value.y ^ flip, value.z ^ flip, value.w ^ flip};
}

}  // namespace gpuvet::kernels
