#include "harness/worker/device/device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/model/result/conditions.hpp"
#include "harness/worker/probe/uuid.hpp"
#include "kernels/memory.hpp"

namespace gpuvet {

cudaError_t try_open_context(const Gpu& gpu) {
  int count = 0;
  require(cudaGetDeviceCount(&count), "starting CUDA");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    require(cudaGetDeviceProperties(&properties, ordinal), "looking for the GPU");
    if (uuid_text(properties.uuid, gpu.mig) != gpu.uuid) continue;
    const cudaError_t result = cudaSetDevice(ordinal);
    return result == cudaSuccess ? cudaFree(nullptr) : result;
  }
  throw Stopped({.code = "cuda.error", .summary = "CUDA no longer lists " + gpu.uuid + "."});
}

void open_context(const Gpu& gpu) {
  require(try_open_context(gpu), "creating a context");
}

Stop hang(double seconds) {
  return {.code = "gpu.hang",
          .summary = "The GPU stopped making progress.",
          .evidence = {fmt::format("work that should finish quickly was still running after {:g} s",
                                   seconds)}};
}

Device::Device(const HangWatch& watch) : stream_(watch), second_stream_(watch) {
  require(cudaGetDevice(&ordinal_), "looking for the GPU");
}

void Device::activate() const {
  require(cudaSetDevice(ordinal_), "switching to a GPU");
}

void Device::fill(Span target, Pattern pattern) const {
  require(kernels::fill(target, pattern, stream_.get()), "writing a pattern");
}

double Device::time(const std::function<void()>& enqueue) const {
  start_timer(100'000);
  enqueue();
  stop_timer();
  return timed_seconds();
}

void Device::start_timer(std::uint64_t head_start_ns) const {
  // The spin ends by itself, so CUDA_LAUNCH_BLOCKING cannot make it a deadlock.
  require(kernels::spin(head_start_ns, nullptr, stream_.get()), "starting a timer");
  start_.record(stream_.get());
}

void Device::stop_timer() const {
  end_.record(stream_.get());
}

double Device::timed_seconds() const {
  stream_.wait();
  return end_.seconds_since(start_);
}

Span Device::pinned(std::size_t bytes) {
  if (pinned_.span().bytes < bytes) pinned_ = Buffer::pinned(bytes);
  return pinned_.span().part(0, bytes);
}

unsigned Device::most_shared_bytes() const {
  int bytes = 0;
  require(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal_),
          "asking for the size of shared memory");
  // GPUs before Volta have nothing to opt in to.
  return static_cast<unsigned>(std::max(bytes, 48 << 10));
}

double Device::time_lost_percent() const {
  // Long enough to hold a neighbour's whole slice. One hiccup is no neighbour, so a loss must
  // show three times in a row.
  constexpr std::uint64_t duration_ns = 5'000'000;
  double least = 100;
  for (int attempt = 0; attempt < 3 && least > shared_above_lost_percent; ++attempt) {
    require(kernels::spin(duration_ns, spin_report_.get(), stream_.get()),
            "looking for other processes on the GPU");
    const kernels::SpinReport report = spin_report_.read();
    least = std::min(least, 100 * static_cast<double>(report.lost_ns) /
                                static_cast<double>(std::max(report.elapsed_ns, duration_ns)));
  }
  return least;
}

bool Device::is_mps_client() {
  // cudaDevAttrMpsEnabled, which older toolkits lack and older drivers refuse.
  constexpr auto mps_enabled = static_cast<cudaDeviceAttr>(133);
  int ordinal = 0;
  int enabled = 0;
  if (cudaGetDevice(&ordinal) != cudaSuccess ||
      cudaDeviceGetAttribute(&enabled, mps_enabled, ordinal) != cudaSuccess) {
    cudaGetLastError();
  }
  return enabled != 0;
}

}  // namespace gpuvet
