#pragma once

#include <cstdint>

namespace gpuvet {
class Context;
}

namespace gpuvet::bandwidth {

enum class Direction : std::uint8_t { to_device, to_host, both };

enum class Means : std::uint8_t {
  /// cudaMemcpyAsync on pinned memory.
  copy_engine,
  /// Loads and stores on pinned memory.
  kernel,
  /// cudaMemcpyAsync on ordinary memory, which the driver stages.
  pageable,
};

/// Worker only.
void measure_transfer(Context& context, Direction direction, Means means);

}  // namespace gpuvet::bandwidth
