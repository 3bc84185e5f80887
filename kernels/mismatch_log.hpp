#pragma once

#include <cstdint>

namespace gpuvet::kernels {

struct Mismatch {
  std::uint64_t position;
  std::uint64_t expected;
  std::uint64_t found;
};

/// Where verifying kernels note wrong 64-bit words. It lives in device memory and starts as zeros.
struct MismatchLog {
  static constexpr unsigned capacity = 16;

  unsigned long long count;
  /// Every bit position that was wrong in any word.
  unsigned long long bits;
  Mismatch first[capacity];
};

}  // namespace gpuvet::kernels
