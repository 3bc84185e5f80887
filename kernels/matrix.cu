#include <cuda_runtime.h>

#include "kernels/matrix.hpp"
#include "kernels/numbers.hpp"

namespace gpuvet::kernels {
namespace {

constexpr unsigned side = 16;
constexpr unsigned threads = side * side;
constexpr unsigned tile = order_multiple;
constexpr unsigned per_thread = tile / side;
constexpr unsigned slice_depth = 16;

__global__ void fill_kernel(void* target, NumberFormat format, Operands operands,
                            std::uint32_t seed) {
  const std::size_t i = (std::size_t{blockIdx.x} * threads) + threadIdx.x;
  store_random_operand(format, operands, target, i, seed);
}

/// Gives the error in millionths of the bound, or logs the element as wrong.
__device__ __noinline__ unsigned judge_element(const Gemm& gemm, ErrorBound bound, GemmLog* log,
                                               unsigned row, unsigned column, double expected) {
  const auto found =
      load_number<double>(gemm.output, gemm.d.data, row + (std::size_t{column} * gemm.order));
  const double error = fabs(found - expected);
  const double allowed = (bound.relative * fabs(expected)) + bound.absolute;
  // Written so that a NaN is wrong.
  if (error <= allowed) return allowed > 0 ? static_cast<unsigned>(1e6 * error / allowed) : 0;
  const unsigned long long slot = atomicAdd(&log->count, 1ULL);
  if (slot < GemmLog::capacity) {
    log->first[slot] = {.row = row, .column = column, .expected = expected, .found = found};
  }
  return 0;
}

/// A slice of `slice_depth` values from each of `tile` columns. The padding spreads the banks.
template <class Real>
using Slice = Real[slice_depth][tile + 1];

template <class Real>
__device__ void load_slice(Slice<Real>& slice, const Gemm& gemm, const void* matrix,
                           unsigned first_column, unsigned first_k) {
  const unsigned k = threadIdx.x % slice_depth;
#pragma unroll
  for (unsigned step = 0; step < tile * slice_depth / threads; ++step) {
    const unsigned column = (threadIdx.x / slice_depth) + (step * (threads / slice_depth));
    slice[k][column] = load_number<Real>(
        gemm.input, matrix, (std::size_t{first_column + column} * gemm.depth) + first_k + k);
  }
}

template <class Real>
__global__ void __launch_bounds__(threads) check_kernel(Gemm gemm, ErrorBound bound, GemmLog* log) {
  __shared__ Slice<Real> a;
  __shared__ Slice<Real> b;
  const unsigned x = threadIdx.x % side;
  const unsigned y = threadIdx.x / side;
  Real sums[per_thread * per_thread] = {};
  for (unsigned first_k = 0; first_k < gemm.depth; first_k += slice_depth) {
    load_slice(a, gemm, gemm.a.data, blockIdx.x * tile, first_k);
    load_slice(b, gemm, gemm.b.data, blockIdx.y * tile, first_k);
    __syncthreads();
#pragma unroll 4
    for (unsigned k = 0; k < slice_depth; ++k) {
#pragma unroll
      for (unsigned i = 0; i < per_thread * per_thread; ++i) {
        sums[i] += a[k][x + (i % per_thread * side)] * b[k][y + (i / per_thread * side)];
      }
    }
    __syncthreads();
  }
  unsigned worst = 0;
#pragma unroll
  for (unsigned i = 0; i < per_thread * per_thread; ++i) {
    const unsigned row = (blockIdx.x * tile) + x + (i % per_thread * side);
    const unsigned column = (blockIdx.y * tile) + y + (i / per_thread * side);
    worst = max(worst, judge_element(gemm, bound, log, row, column, sums[i]));
  }
  atomicMax(&log->worst_millionths, worst);
}

}  // namespace

cudaError_t fill_matrix(Span target, NumberFormat format, Operands operands, std::uint32_t seed,
                        cudaStream_t stream) {
  if (!target.is_whole()) return cudaErrorInvalidValue;
  const auto blocks = static_cast<unsigned>(target.bytes / size_of(format) / threads);
  fill_kernel<<<blocks, threads, 0, stream>>>(target.data, format, operands, seed);
  return cudaGetLastError();
}

cudaError_t check_gemm(const Gemm& gemm, ErrorBound bound, GemmLog* log, cudaStream_t stream) {
  if (gemm.order == 0 || gemm.order % tile != 0 || gemm.depth % slice_depth != 0)
    return cudaErrorInvalidValue;
  const dim3 grid(gemm.order / tile, gemm.order / tile);
  if (gemm.input == NumberFormat::fp64) {
    check_kernel<double><<<grid, threads, 0, stream>>>(gemm, bound, log);
  } else {
    check_kernel<float><<<grid, threads, 0, stream>>>(gemm, bound, log);
  }
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
