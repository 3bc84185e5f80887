#pragma once

#include <driver_types.h>

#include <cstdint>

#include "kernels/number_format.hpp"
#include "kernels/span.hpp"

/// Operands for a GEMM, and a check of the GEMM that owes nothing to cuBLAS or to
/// the tensor cores.
namespace gpuvet::kernels {

inline constexpr unsigned order_multiple = 128;

/// d(m, n) = sum over k of a(k, m) * b(k, n). All are column-major, and d is square.
struct Gemm {
  unsigned order = 0;
  /// The range of k.
  unsigned depth = 0;
  NumberFormat input = NumberFormat::fp32;
  NumberFormat output = NumberFormat::fp32;
  Span a;
  Span b;
  Span d;
};

/// An element is right when |found - expected| <= relative * |expected| + absolute.
struct ErrorBound {
  double relative = 0;
  double absolute = 0;
};

struct WrongElement {
  unsigned row;
  unsigned column;
  double expected;
  double found;
};

/// Lives in device memory and starts as zeros.
struct GemmLog {
  static constexpr unsigned capacity = 8;

  unsigned long long count;
  /// The largest error among the right elements, in millionths of its bound.
  unsigned worst_millionths;
  WrongElement first[capacity];
};

[[nodiscard]] cudaError_t fill_matrix(Span target, NumberFormat format, Operands operands,
                                      std::uint32_t seed, cudaStream_t stream);

/// Computes every element again with plain multiply-adds, in FP64 for FP64 and otherwise in FP32.
/// That is exact for INT8 too: a sum of random operands stays 16 deviations below 2^24.
[[nodiscard]] cudaError_t check_gemm(const Gemm& gemm, ErrorBound bound, GemmLog* log,
                                     cudaStream_t stream);

}  // namespace gpuvet::kernels
