#pragma once

#include <cmath>

#include "kernels/unit_problems.hpp"

/// What the host makes of the problems, with none of the GPU's units.
namespace gpuvet::kernels {

/// The special functions are good to about 2^-21, and 640 of them are added in FP32.
inline constexpr float special_tolerance = 0.01F;

inline float special_total(unsigned thread, std::uint32_t seed) {
  double total = 0;
  for (unsigned step = 0; step < special_steps; ++step) {
    const double x = special_argument(random_element(thread, seed).x, step);
    total += std::sin(x) + std::exp2(x) + std::log2(x) + (1 / std::sqrt(x)) + (1 / x);
  }
  return static_cast<float>(total);
}

/// A thread answers for eight elements of both of its warp's products.
inline std::uint32_t tensor_answer(unsigned thread, std::uint32_t seed) {
  constexpr unsigned share = tensor_elements / warp_lanes;
  const unsigned warp = thread / warp_lanes;
  std::uint32_t answer = 0;
  for (unsigned i = 0; i < 2 * share; ++i) {
    const unsigned element = (thread % warp_lanes * share) + (i % share);
    const unsigned left = i / share;
    int sum = 0;
    for (unsigned k = 0; k < tensor_side; ++k) {
      sum += tensor_operand(warp, left, (element / tensor_side * tensor_side) + k, seed) *
             tensor_operand(warp, 2, (element % tensor_side * tensor_side) + k, seed);
    }
    answer +=
        ((2 * (i % share)) + 1) * ((2 * left) + 1) * folded(static_cast<float>(sum) * tensor_steps);
  }
  return answer;
}

inline std::uint32_t shared_answer(unsigned thread, const UnitWork& work) {
  const unsigned words = work.shared_bytes / sizeof(std::uint32_t);
  std::uint32_t answer = 0;
  for (unsigned pass = 0; pass < 2; ++pass) {
    for (unsigned i = thread; i < words; i += unit_threads) {
      answer = (33 * answer) + shared_word(words - 1 - i, pass, work.seed);
    }
  }
  return answer;
}

/// For the special functions only `approximate` is known, and for the others only `bits`.
inline UnitAnswer known_answer(unsigned thread, const UnitWork& work) {
  const auto each_round = [&](std::uint32_t bits) { return UnitAnswer{work.rounds * bits, 0}; };
  switch (work.unit) {
    case Unit::integer:
      return each_round(solve_chains<std::uint32_t>(thread, work.seed, 0));
    case Unit::fp32:
      return each_round(solve_chains<float>(thread, work.seed, 0));
    case Unit::fp64:
      return each_round(solve_chains<double>(thread, work.seed, 0));
    case Unit::tensor:
      return each_round(tensor_answer(thread, work.seed));
    case Unit::shared:
      return each_round(shared_answer(thread, work));
    default:
      return {0, special_total(thread, work.seed)};
  }
}

/// Of one block: steps of a chain, functions, multiply-adds, or bytes written and read.
inline double operations_of(const UnitWork& work) {
  double a_round = 4.0 * chain_steps * unit_threads;
  if (work.unit == Unit::special) a_round = 5.0 * special_steps * unit_threads;
  if (work.unit == Unit::tensor) {
    a_round = 2.0 * tensor_steps * tensor_elements * tensor_side * unit_threads / warp_lanes;
  }
  if (work.unit == Unit::shared) a_round = 4.0 * work.shared_bytes;
  return a_round * work.rounds;
}

}  // namespace gpuvet::kernels
