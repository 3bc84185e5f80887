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
__device__ __noinline__ unsigned judge_element(const Product& product, ErrorBound bound,
                                               ProductLog* log, unsigned row, unsigned column,
                                               double expected) {
  const auto found = load_number<double>(product.output, product.d.data,
                                         row + (std::size_t{column} * product.order));
  const double error = fabs(found - expected);
  const double allowed = (bound.relative * fabs(expected)) + bound.absolute;
  // Written so that a NaN is wrong.
  if (error <= allowed) return allowed > 0 ? static_cast<unsigned>(1e6 * error / allowed) : 0;
  const unsigned long long slot = atomicAdd(&log->count, 1ULL);
  if (slot < ProductLog::capacity) {
    log->first[slot] = {.row = row, .column = column, .expected = expected, .found = found};
  }
  return 0;
}

/// A slice of `slice_depth` values from each of `tile` columns. The padding spreads the banks.
template <class Real>
using Slice = Real[slice_depth][tile + 1];

template <class Real>
__device__ void load_slice(Slice<Real>& slice, const Product& product, const void* matrix,
                           unsigned first_column, unsigned first_k) {
  const unsigned k = threadIdx.x % slice_depth;
#pragma unroll
  for (unsigned step = 0; step < tile * slice_depth / threads; ++step) {
    const unsigned column = (threadIdx.x / slice_depth) + (step * (threads / slice_depth));
    slice[k][column] = load_number<Real>(
        product.input, matrix, (std::size_t{first_column + column} * product.depth) + first_k + k);
  }
}

template <class Real>
__global__ void __launch_bounds__(threads)
    check_kernel(Product product, ErrorBound bound, ProductLog* log) {
  __shared__ Slice<Real> a;
  __shared__ Slice<Real> b;
  const unsigned x = threadIdx.x % side;
  const unsigned y = threadIdx.x / side;
  Real sums[per_thread * per_thread] = {};
  for (unsigned first_k = 0; first_k < product.depth; first_k += slice_depth) {
    load_slice(a, product, product.a.data, blockIdx.x * tile, first_k);
    load_slice(b, product, product.b.data, blockIdx.y * tile, first_k);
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
    worst = max(worst, judge_element(product, bound, log, row, column, sums[i]));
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

cudaError_t check_product(const Product& product, ErrorBound bound, ProductLog* log,
                          cudaStream_t stream) {
  if (product.order == 0 || product.order % tile != 0 || product.depth % slice_depth != 0)
    return cudaErrorInvalidValue;
  const dim3 grid(product.order / tile, product.order / tile);
  if (product.input == NumberFormat::fp64) {
    check_kernel<double><<<grid, threads, 0, stream>>>(product, bound, log);
  } else {
    check_kernel<float><<<grid, threads, 0, stream>>>(product, bound, log);
  }
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
