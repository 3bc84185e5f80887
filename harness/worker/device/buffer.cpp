#include "harness/worker/device/buffer.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "harness/node/root.hpp"
#include "harness/worker/device/stopped.hpp"

namespace gpuvet {

MemoryInfo device_memory() {
  MemoryInfo memory;
  require(cudaMemGetInfo(&memory.free, &memory.total), "asking for the free memory");
  int ordinal = 0;
  int integrated = 0;
  require(cudaGetDevice(&ordinal), "looking for the GPU");
  require(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, ordinal),
          "looking for the GPU");
  if (integrated == 0) return memory;
  // Its memory is the host's, and CUDA does not count the page cache, which gives way.
  const Strings available = words(value_in(Root().lines("/proc/meminfo"), "MemAvailable"));
  const auto kib = available.empty() ? 0 : parse_integer(available.front()).value_or(0);
  memory.free = std::clamp(static_cast<std::size_t>(kib) << 10U, memory.free,
                           std::max(memory.free, memory.total));
  return memory;
}

void stop_for_lack_of_memory(std::size_t needed_bytes) {
  const MemoryInfo memory = device_memory();
  throw Stopped({.code = "memory.too_little",
                 .summary = "Not enough memory is free.",
                 .evidence = {fmt::format("{} was needed, with {} of the GPU's {} free",
                                          bytes_text(needed_bytes), bytes_text(memory.free),
                                          bytes_text(memory.total))}});
}

Buffer Buffer::try_on_device(std::size_t bytes) {
  // Under WSL an allocation beyond the free memory succeeds, in host memory.
  if (bytes > device_memory().free) return {};
  void* memory = nullptr;
  const cudaError_t result = cudaMalloc(&memory, bytes);
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return {};
  }
  require(result, "allocating device memory");
  return {memory, bytes, [](void* owned) { cudaFree(owned); }};
}

Buffer Buffer::on_device(std::size_t bytes) {
  Buffer buffer = try_on_device(bytes);
  if (buffer.span().data == nullptr) stop_for_lack_of_memory(bytes);
  return buffer;
}

Buffer Buffer::pinned(std::size_t bytes) {
  void* memory = nullptr;
  require(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocating pinned host memory");
  return {memory, bytes, [](void* owned) { cudaFreeHost(owned); }};
}

Buffer Buffer::pageable(std::size_t bytes) {
  constexpr std::align_val_t page{4096};
  return {::operator new(bytes, page), bytes, [](void* owned) { ::operator delete(owned, page); }};
}

}  // namespace gpuvet
