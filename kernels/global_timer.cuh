#pragma once

#include <cstdint>

namespace gpuvet::kernels {

/// One timer for the whole GPU, so times from different SMs and processes can be compared.
__device__ inline std::uint64_t global_time_ns() {
  std::uint64_t now = 0;  // NOLINT(misc-const-correctness): the assembly writes it.
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ inline unsigned sm_id() {
  unsigned sm = 0;  // NOLINT(misc-const-correctness): the assembly writes it.
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  return sm;
}

}  // namespace gpuvet::kernels
