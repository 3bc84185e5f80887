#pragma once

#include "kernels/number_format.hpp"

namespace gpuvet {
class Context;
}

namespace gpuvet::compute {

using kernels::NumberFormat;

/// One kind of matrix product, and how exact it must be. An element may be off by
///
///   relative_error * |exact| + spread_error * sqrt(order) / 3
///
/// The first term covers rounding to the output format. The second covers the accumulator, whose
/// error follows the size of the partial sums: sqrt(order) / 3 is their standard deviation.
struct Precision {
  const char* name;
  NumberFormat input;
  NumberFormat output;
  /// Smaller where some GPUs are 64 times slower than others.
  unsigned order;
  double relative_error;
  double spread_error;
};

/// Worker only.
void measure_gemm(Context& context, const Precision& precision);

}  // namespace gpuvet::compute
