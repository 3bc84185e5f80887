#pragma once

#include <numeric>
#include <vector>

#include "kernels/matrix.hpp"
#include "kernels/numbers.hpp"

namespace stand_in {

/// The product of two matrices in host memory, in FP64 and column-major.
inline std::vector<double> exact_gemm(const gpuvet::kernels::Gemm& gemm) {
  const std::size_t order = gemm.order;
  const std::size_t depth = gemm.depth;
  const auto numbers = [&](gpuvet::kernels::Span matrix) {
    std::vector<double> values(order * depth);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = gpuvet::kernels::load_number<double>(gemm.input, matrix.data, i);
    }
    return values;
  };
  const std::vector<double> a = numbers(gemm.a);
  const std::vector<double> b = numbers(gemm.b);
  std::vector<double> d(order * order);
  for (std::size_t i = 0; i < d.size(); ++i) {
    const double* row = &a[i % order * depth];
    d[i] = std::inner_product(row, row + depth, &b[i / order * depth], 0.0);
  }
  return d;
}

}  // namespace stand_in
