#pragma once

#include <cstddef>
#include <memory>

#include "kernels/span.hpp"

namespace gpuvet {

using kernels::Span;

inline constexpr std::size_t mib = std::size_t{1} << 20U;
inline constexpr std::size_t gib = std::size_t{1} << 30U;

/// Owns memory. The factories throw Stopped when there is too little.
class Buffer {
 public:
  Buffer() = default;
  static Buffer on_device(std::size_t bytes);
  /// Empty, instead of throwing, when there is too little.
  static Buffer try_on_device(std::size_t bytes);
  /// Host memory that kernels can address too.
  static Buffer pinned(std::size_t bytes);
  static Buffer pageable(std::size_t bytes);

  [[nodiscard]] Span span() const { return {.data = memory_.get(), .bytes = memory_ ? bytes_ : 0}; }

 private:
  using Release = void (*)(void*);
  Buffer(void* memory, std::size_t bytes, Release release)
      : memory_(memory, release), bytes_(bytes) {}

  std::unique_ptr<void, Release> memory_{nullptr, nullptr};
  std::size_t bytes_ = 0;
};

struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};
MemoryInfo device_memory();

/// Throws Stopped with what was needed and what is free.
[[noreturn]] void stop_for_lack_of_memory(std::size_t needed_bytes);

}  // namespace gpuvet
