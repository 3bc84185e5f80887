#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/span.hpp"

namespace gpuvet::kernels {

/// One block moves one contiguous tile of 16-byte elements and ends. Blocks start in order, so
/// the memory sees one advancing front; a grid-stride loop lets it fray, and is slower.
template <unsigned Threads, unsigned PerThread>
struct Tiling {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned per_thread = PerThread;
  static constexpr std::size_t bytes = sizeof(uint4) * Threads * PerThread;
  static_assert(granule_bytes % bytes == 0);

  /// The index of this thread's `step`th element.
  __device__ static std::uint64_t index(unsigned step) {
    return (std::uint64_t{blockIdx.x} * Threads * PerThread) + threadIdx.x +
           (std::uint64_t{step} * Threads);
  }

  /// Covers `span` with tiles.
  template <class... Parameters, class... Arguments>
  static cudaError_t launch(void (*kernel)(Parameters...), Span span, cudaStream_t stream,
                            Arguments... arguments) {
    if (!span.is_whole()) return cudaErrorInvalidValue;
    kernel<<<static_cast<unsigned>(span.bytes / bytes), Threads, 0, stream>>>(arguments...);
    return cudaGetLastError();
  }
};

}  // namespace gpuvet::kernels
