#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include "kernels/conformance.hpp"

namespace gpuvet::kernels {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned all_lanes = 0xFFFFFFFFU;

__global__ void atomics_kernel(Atomics* results) {
  __shared__ unsigned in_block;
  const unsigned number = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&results->sum, static_cast<unsigned long long>(number) << 20U);
  atomicAdd(&results->double_count, 1.0);
  atomicAdd(&results->float_count, 1.0F);
  atomicMax(&results->max, number);
  atomicXor(&results->exclusive_or, number * number * number);
  atomicInc(&results->wrapped_count, 999);
  atomicAdd(&in_block, 1U);
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicAdd(&results->shared_count, in_block);
  // One thread a block, since the loop's work grows with the square of the contenders.
  for (unsigned seen = 0, assumed = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&results->swapped_count, assumed, assumed + blockDim.x);
  }
}

__global__ void warp_kernel(WarpResults* results) {
  const unsigned lane = threadIdx.x;
  const unsigned own = (lane * lane) + 1;
  results->from_lane_5[lane] = __shfl_sync(all_lanes, own, 5);
  results->from_3_below[lane] = __shfl_up_sync(all_lanes, own, 3);
  results->from_3_above[lane] = __shfl_down_sync(all_lanes, own, 3);
  unsigned sum = own;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(all_lanes, sum, distance);
  results->butterfly_sum[lane] = sum;
  results->ballot[lane] = __ballot_sync(all_lanes, lane % 3 == 0 ? 1 : 0);
  results->votes[lane] = (__any_sync(all_lanes, lane == 31 ? 1 : 0) != 0 ? 1U : 0U) |
                         (__all_sync(all_lanes, lane < 31 ? 1 : 0) != 0 ? 2U : 0U);
}

// The rounding mode is part of each intrinsic's name.
#define IN_EACH_MODE(operation, intrinsic, ...)           \
  it.results[operation][0] = intrinsic##_rn(__VA_ARGS__); \
  it.results[operation][1] = intrinsic##_rz(__VA_ARGS__); \
  it.results[operation][2] = intrinsic##_ru(__VA_ARGS__); \
  it.results[operation][3] = intrinsic##_rd(__VA_ARGS__)

__global__ void float_kernel(Arithmetic<float>* cases) {
  Arithmetic<float>& it = cases[blockIdx.x];
  IN_EACH_MODE(it.add, __fadd, it.a, it.b);
  IN_EACH_MODE(it.multiply, __fmul, it.a, it.b);
  IN_EACH_MODE(it.divide, __fdiv, it.a, it.b);
  IN_EACH_MODE(it.root, __fsqrt, fabsf(it.a));
  IN_EACH_MODE(it.fused, __fmaf, it.a, it.b, it.c);
}

__global__ void double_kernel(Arithmetic<double>* cases) {
  Arithmetic<double>& it = cases[blockIdx.x];
  IN_EACH_MODE(it.add, __dadd, it.a, it.b);
  IN_EACH_MODE(it.multiply, __dmul, it.a, it.b);
  IN_EACH_MODE(it.divide, __ddiv, it.a, it.b);
  IN_EACH_MODE(it.root, __dsqrt, fabs(it.a));
  IN_EACH_MODE(it.fused, __fma, it.a, it.b, it.c);
}

__device__ unsigned value_for(unsigned round, unsigned block) {
  return ((round + 1) * Exchange::most_blocks) + block;
}

/// Blocks take turns at being late, so that without a barrier some would read too early.
__device__ void dawdle(unsigned round, unsigned block) {
  const long long until = clock64() + ((round + block) % 3 == 0 ? 5000 : 0);
  while (clock64() < until) {
  }
}

__global__ void grid_kernel(Exchange* exchange) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const unsigned neighbour = (blockIdx.x + 1) % gridDim.x;
  for (unsigned round = 0; round < Exchange::rounds; ++round) {
    dawdle(round, blockIdx.x);
    exchange->slots[blockIdx.x] = value_for(round, blockIdx.x);
    grid.sync();
    if (exchange->slots[neighbour] == value_for(round, neighbour))
      atomicAdd(&exchange->fresh_reads, 1U);
    grid.sync();
  }
}

__global__ void cluster_kernel([[maybe_unused]] Exchange* exchange) {
#if __CUDA_ARCH__ >= 900
  __shared__ unsigned slot;
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  const unsigned rank = (cluster.block_rank() + 1) % cluster_blocks;
  const unsigned neighbour = blockIdx.x - cluster.block_rank() + rank;
  for (unsigned round = 0; round < Exchange::rounds; ++round) {
    dawdle(round, blockIdx.x);
    slot = value_for(round, blockIdx.x);
    cluster.sync();
    if (*cluster.map_shared_rank(&slot, rank) == value_for(round, neighbour))
      atomicAdd(&exchange->fresh_reads, 1U);
    cluster.sync();
  }
#endif
}

__global__ void empty_kernel() {}

cudaError_t launch_with(void (*kernel)(Exchange*), Exchange* exchange, unsigned blocks,
                        cudaStream_t stream, cudaLaunchAttribute attribute) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = 1;
  config.stream = stream;
  config.attrs = &attribute;
  config.numAttrs = 1;
  const cudaError_t result = cudaLaunchKernelEx(&config, kernel, exchange);
  cudaGetLastError();
  return result;
}

}  // namespace

cudaError_t atomics(Atomics* results, cudaStream_t stream) {
  atomics_kernel<<<Atomics::threads / block_threads, block_threads, 0, stream>>>(results);
  return cudaGetLastError();
}

cudaError_t warp_operations(WarpResults* results, cudaStream_t stream) {
  warp_kernel<<<1, WarpResults::lanes, 0, stream>>>(results);
  return cudaGetLastError();
}

cudaError_t round_all(Arithmetic<float>* cases, unsigned count, cudaStream_t stream) {
  float_kernel<<<count, 1, 0, stream>>>(cases);
  return cudaGetLastError();
}

cudaError_t round_all(Arithmetic<double>* cases, unsigned count, cudaStream_t stream) {
  double_kernel<<<count, 1, 0, stream>>>(cases);
  return cudaGetLastError();
}

cudaError_t exchange_in_grid(Exchange* exchange, unsigned blocks, cudaStream_t stream) {
  if (blocks > Exchange::most_blocks) return cudaErrorInvalidValue;
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  return launch_with(grid_kernel, exchange, blocks, stream, attribute);
}

cudaError_t exchange_in_clusters(Exchange* exchange, unsigned blocks, cudaStream_t stream) {
  // From older PTX, the kernel is empty.
  cudaFuncAttributes built{};
  if (const cudaError_t result = cudaFuncGetAttributes(&built, cluster_kernel);
      result != cudaSuccess)
    return result;
  if (built.ptxVersion < 90) return cudaErrorNotSupported;
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster_blocks, 1, 1};
  return launch_with(cluster_kernel, exchange, blocks, stream, attribute);
}

cudaError_t launch_empty(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                         cudaStream_t stream) {
  empty_kernel<<<blocks, threads, shared_bytes, stream>>>();
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
