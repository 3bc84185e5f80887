#pragma once

#include "kernels/number_format.hpp"

namespace gpuvet::compute {

using kernels::NumberFormat;

/// One kind of GEMM, and how exact it must be. An element may be off by
///
///   relative_error * |exact| + spread_error * sqrt(depth) / 3
///
/// The first term covers rounding to the output format. The second covers the accumulator, whose
/// error follows the size of the partial sums: sqrt(depth) / 3 is their standard deviation.
struct Precision {
  const char* name;
  NumberFormat input;
  NumberFormat output;
  /// Smaller where some GPUs are 64 times slower than others.
  unsigned order;
  /// The length of each sum, in orders. Longer sums leave less to compare for the same work.
  unsigned depth_factor = 1;
  kernels::Operands operands = kernels::Operands::around_zero;
  double relative_error;
  double spread_error;
};

}  // namespace gpuvet::compute
