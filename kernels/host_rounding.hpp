#pragma once

#include <array>
#include <cfenv>
#include <cmath>

#include "kernels/conformance.hpp"

namespace gpuvet::kernels {

/// What the CPU gives for these operands.
template <class Real>
Arithmetic<Real> rounded_on_host(Arithmetic<Real> it) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  // Volatile, or the compiler would move the arithmetic past the change of mode.
  const volatile Real a = it.a;
  const volatile Real b = it.b;
  const volatile Real c = it.c;
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    std::fesetround(modes.at(mode));
    const volatile Real results[] = {a + b, a * b, a / b, std::sqrt(std::abs(a)),
                                     std::fma(a, b, c)};
    std::fesetround(FE_TONEAREST);
    for (std::size_t operation = 0; operation < std::size(results); ++operation)
      it.results[operation][mode] = results[operation];
  }
  return it;
}

}  // namespace gpuvet::kernels
