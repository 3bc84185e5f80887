#include "kernels/mismatch.cuh"
#include "kernels/on_chip.hpp"
#include "kernels/tiling.cuh"

namespace gpuvet::kernels {
namespace {

using Tile = Tiling<512, 4>;
static_assert(Tile::bytes == granule_bytes);

// Volatile, or the assembler would read once and keep the value.
__device__ __forceinline__ uint4 load_from_l2(const uint4* address) {
  uint4 value{};
  asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(address));
  return value;
}

__device__ __forceinline__ uint4 load_from_shared(const uint4* address) {
  uint4 value{};
  asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(address))));
  return value;
}

/// Wrong bits are gathered in registers, so the loop has no branch but its own.
template <class Load>
__device__ __forceinline__ void reread(const Pattern& pattern, unsigned rounds, MismatchLog* log,
                                       Load load) {
  uint4 expected[Tile::per_thread];
  uint4 wrong[Tile::per_thread] = {};
#pragma unroll
  for (unsigned step = 0; step < Tile::per_thread; ++step) {
    expected[step] = element_at(PatternKind::random, pattern, Tile::index(step));
  }
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    uint4 found[Tile::per_thread];
#pragma unroll
    for (unsigned step = 0; step < Tile::per_thread; ++step) found[step] = load(step);
#pragma unroll
    for (unsigned step = 0; step < Tile::per_thread; ++step) {
      wrong[step].x |= found[step].x ^ expected[step].x;
      wrong[step].y |= found[step].y ^ expected[step].y;
      wrong[step].z |= found[step].z ^ expected[step].z;
      wrong[step].w |= found[step].w ^ expected[step].w;
    }
  }
#pragma unroll
  for (unsigned step = 0; step < Tile::per_thread; ++step) {
    const uint4 right = expected[step];
    const uint4 bits = wrong[step];
    if (differing_bits(bits, {}) == 0) continue;
    log_element(log, pattern.origin + (Tile::index(step) * sizeof(uint4)), right,
                {right.x ^ bits.x, right.y ^ bits.y, right.z ^ bits.z, right.w ^ bits.w});
  }
}

__global__ void __launch_bounds__(Tile::threads, 2)
    l2_kernel(const uint4* source, Pattern pattern, unsigned rounds, MismatchLog* log) {
  reread(pattern, rounds, log,
         [&](unsigned step) { return load_from_l2(source + Tile::index(step)); });
}

__global__ void __launch_bounds__(Tile::threads, 2)
    shared_kernel(const uint4* source, Pattern pattern, unsigned rounds, MismatchLog* log) {
  __shared__ uint4 tile[Tile::per_thread][Tile::threads];
  for (unsigned step = 0; step < Tile::per_thread; ++step) {
    tile[step][threadIdx.x] = source[Tile::index(step)];
  }
  __syncthreads();
  reread(pattern, rounds, log,
         [&](unsigned step) { return load_from_shared(&tile[step][threadIdx.x]); });
}

}  // namespace

cudaError_t reread_l2(Span source, Pattern pattern, unsigned rounds, MismatchLog* log,
                      cudaStream_t stream) {
  return Tile::launch(l2_kernel, source, stream, source.as<uint4>(), pattern, rounds, log);
}

cudaError_t reread_shared(Span source, Pattern pattern, unsigned rounds, MismatchLog* log,
                          cudaStream_t stream) {
  return Tile::launch(shared_kernel, source, stream, source.as<uint4>(), pattern, rounds, log);
}

}  // namespace gpuvet::kernels
