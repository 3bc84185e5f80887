#include "harness/worker/device/stopped.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

namespace gpuvet {
namespace {

/// Errors raised by the GPU itself. Our kernels pass compute-sanitizer, so on a healthy GPU none
/// of them occurs.
bool is_gpu_fault(cudaError_t error) {
  constexpr int contained_error = 226;  // Not named in every toolkit.
  switch (error) {
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
      return true;
    default:
      return static_cast<int>(error) == contained_error;
  }
}

}  // namespace

std::optional<Stop> attempt(const std::string& name, const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Stopped& stopped) {
    return stopped.stop();
  } catch (const std::exception& error) {
    return Stop{.code = "worker.error",
                .summary = name + " ended with an error.",
                .evidence = {error.what()}};
  }
}

void require(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  // Clears it, or the next launch would report it again.
  cudaGetLastError();
  const std::string name = cudaGetErrorName(result);
  Stop stop{.code = "cuda.error",
            .summary = fmt::format("CUDA reported {}.", name),
            .evidence = {fmt::format("while {}: {} ({}, {})", action, cudaGetErrorString(result),
                                     name, static_cast<int>(result))}};
  if (is_gpu_fault(result)) {
    stop.code = "gpu.fault";
    stop.summary = fmt::format("The GPU faulted with {}.", name);
  } else if (result == cudaErrorMemoryAllocation) {
    stop.code = "memory.too_little";
    stop.summary = "Not enough memory is free.";
  } else if (result == cudaErrorDevicesUnavailable) {
    stop.code = "gpu.unavailable";
    stop.summary = "A new CUDA context cannot be created on the GPU.";
  }
  throw Stopped(std::move(stop));
}

}  // namespace gpuvet
