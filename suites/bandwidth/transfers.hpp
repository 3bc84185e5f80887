#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuvet::bandwidth {

/// The size of a pinned copy. Where a buffer's pages land differs from one process to the next,
/// and moves the rate; a large one averages that out.
inline constexpr std::size_t pinned_copy_bytes = std::size_t{512} << 20U;

enum class Direction : std::uint8_t { to_device, to_host, both };

enum class CopyMethod : std::uint8_t {
  /// cudaMemcpyAsync on pinned memory.
  copy_engine,
  /// Loads and stores on pinned memory.
  kernel,
  /// cudaMemcpyAsync on ordinary memory, which the driver stages.
  pageable,
};

/// The two figures that sites compare most, which are measured with most care.
constexpr bool is_principal(Direction direction, CopyMethod method) {
  return method == CopyMethod::copy_engine && direction != Direction::both;
}

}  // namespace gpuvet::bandwidth
