#pragma once

#include <cstddef>

namespace gpuvet::kernels {

/// Kernels have no bounds checks: a span's size is a multiple of this, or the launch is refused.
inline constexpr std::size_t granule_bytes = std::size_t{32} << 10U;

/// Memory that the GPU can address: its own, or pinned host memory.
struct Span {
  void* data = nullptr;
  std::size_t bytes = 0;

  [[nodiscard]] Span part(std::size_t offset, std::size_t size) const {
    return {.data = static_cast<std::byte*>(data) + offset, .bytes = size};
  }
  [[nodiscard]] bool is_whole() const { return bytes > 0 && bytes % granule_bytes == 0; }
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data);
  }
};

}  // namespace gpuvet::kernels
