#include <cuda_runtime.h>

#include "kernels/clocks.hpp"
#include "kernels/global_timer.cuh"

namespace gpuvet::kernels {
namespace {

/// Far above any timer's step, and far below a time slice of about 2 ms.
constexpr std::uint64_t gap_ns = 100'000;

__global__ void spin_kernel(std::uint64_t duration_ns, SpinReport* report) {
  const std::uint64_t start = global_time_ns();
  std::uint64_t last = start;
  std::uint64_t lost = 0;
  // A read takes several nanoseconds, so the count ends the spin only if the timer stands still.
  for (std::uint64_t reads = 0; last - start < duration_ns && reads < duration_ns; ++reads) {
    const std::uint64_t now = global_time_ns();
    if (now > last + gap_ns) lost += now - last;
    last = now;
  }
  if (report != nullptr) *report = {.elapsed_ns = last - start, .lost_ns = lost};
}

__global__ void stamp_kernel(ClockStamps* stamps) {
  const unsigned sm = sm_id();
  if (sm >= ClockStamps::capacity) return;
  stamps->time_ns[sm] = global_time_ns();
  stamps->cycles[sm] = static_cast<std::uint64_t>(clock64());
}

}  // namespace

cudaError_t spin(std::uint64_t duration_ns, SpinReport* report, cudaStream_t stream) {
  spin_kernel<<<1, 1, 0, stream>>>(duration_ns, report);
  return cudaGetLastError();
}

cudaError_t stamp_clocks(ClockStamps* stamps, unsigned sm_count, cudaStream_t stream) {
  stamp_kernel<<<sm_count, 1, 0, stream>>>(stamps);
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
