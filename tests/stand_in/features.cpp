#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <span>
#include <vector>

#include "kernels/host_rounding.hpp"
#include "tests/stand_in/attributes.hpp"
#include "tests/stand_in/machine.hpp"

/// What the conformance checks ask of the stand-in runtime, and their kernels. break=NAME breaks
/// a promise of the check of that name.

namespace {

bool is_broken(const char* check) {
  return stand_in::setting("break") == check;
}

/// Shared memory goes through a file: the exporter writes it, the other process changes it, and
/// the exporter reads it back when it next verifies. The workers of several GPUs do so at once, so
/// the files are named after the exporter's process, which the handle carries.
std::span<char>& exported() {
  static std::span<char> one;
  return one;
}
struct Imported {
  std::vector<char> bytes;
  pid_t exporter = 0;
};
Imported& imported() {
  static Imported one;
  return one;
}
std::string shared_file(const char* direction, pid_t exporter) {
  return stand_in::state_file(direction + std::to_string(exporter));
}

}  // namespace

void stand_in::take_back_shared_memory() {
  if (exported().empty()) return;
  const std::string path = shared_file("ipc_back", getpid());
  if (!std::ifstream(path, std::ios::binary).read(exported().data(), std::ssize(exported())))
    return;
  exported() = {};
  unlink(path.c_str());
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* devPtr) {
  const pid_t exporter = getpid();
  std::memcpy(&handle->reserved, &exporter, sizeof exporter);
  exported() = {static_cast<char*>(devPtr), std::size_t{2} << 20U};
  std::ofstream(shared_file("ipc", exporter), std::ios::binary)
      .write(exported().data(), std::ssize(exported()));
  return cudaSuccess;
}

cudaError_t cudaIpcOpenMemHandle(void** devPtr, cudaIpcMemHandle_t handle, unsigned /*flags*/) {
  auto& [bytes, exporter] = imported();
  std::memcpy(&exporter, &handle.reserved, sizeof exporter);
  bytes.resize(std::size_t{2} << 20U);
  if (!std::ifstream(shared_file("ipc", exporter), std::ios::binary)
           .read(bytes.data(), std::ssize(bytes)))
    return cudaErrorInvalidValue;
  *devPtr = bytes.data();
  return is_broken("ipc") ? cudaErrorMapBufferObjectFailed : cudaSuccess;
}

cudaError_t cudaIpcCloseMemHandle(void* /*devPtr*/) {
  const auto& [bytes, exporter] = imported();
  std::ofstream(shared_file("ipc_back", exporter), std::ios::binary)
      .write(bytes.data(), std::ssize(bytes));
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  using stand_in::attribute;
  *prop = {};
  std::memset(&prop->uuid, stand_in::uuid_byte(device), sizeof prop->uuid);
  std::strncpy(prop->name, "Made-up GPU", sizeof prop->name - 1);
  prop->totalGlobalMem = stand_in::memory_bytes;
  prop->major = attribute(cudaDevAttrComputeCapabilityMajor);
  prop->minor = attribute(cudaDevAttrComputeCapabilityMinor);
  prop->multiProcessorCount = is_broken("attributes") ? 2 : 1;
  prop->maxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock);
  prop->l2CacheSize = attribute(cudaDevAttrL2CacheSize);
  prop->memoryBusWidth = attribute(cudaDevAttrGlobalMemoryBusWidth);
  prop->asyncEngineCount = attribute(cudaDevAttrAsyncEngineCount);
  prop->ECCEnabled = attribute(cudaDevAttrEccEnabled);
  prop->managedMemory = attribute(cudaDevAttrManagedMemory);
  prop->cooperativeLaunch = attribute(cudaDevAttrCooperativeLaunch);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int /*device*/) {
  constexpr int mps_enabled = 133;
  *value = static_cast<int>(attr) == mps_enabled ? static_cast<int>(stand_in::is_mps_client())
                                                 : stand_in::attribute(attr);
  return cudaSuccess;
}

cudaError_t cudaMallocManaged(void** devPtr, std::size_t size, unsigned /*flags*/) {
  return is_broken("managed_memory") ? cudaErrorOperatingSystem : cudaMalloc(devPtr, size);
}

cudaError_t cudaMallocAsync(void** devPtr, std::size_t size, cudaStream_t /*hStream*/) {
  return cudaMalloc(devPtr, size);
}

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t /*hStream*/) {
  return is_broken("stream_ordered_allocation") ? cudaErrorInvalidValue : cudaFree(devPtr);
}

namespace gpuvet::kernels {
namespace {

template <class Real>
cudaError_t round_on_host(Arithmetic<Real>* cases, unsigned count) {
  for (Arithmetic<Real>& each : std::span(cases, count)) {
    each = rounded_on_host(each);
    if (is_broken("rounding"))
      each.results[each.divide][each.upward] = each.results[each.divide][each.nearest];
  }
  return cudaSuccess;
}

cudaError_t exchange_for(const char* check, Exchange* exchange, unsigned blocks) {
  exchange->fresh_reads = (blocks * Exchange::rounds) - (is_broken(check) ? 1 : 0);
  return cudaSuccess;
}

}  // namespace

cudaError_t atomics(Atomics* results, cudaStream_t /*stream*/) {
  for (unsigned number = is_broken("atomics") ? 1 : 0; number < Atomics::threads; ++number) {
    results->sum += static_cast<unsigned long long>(number) << 20U;
    ++results->double_count;
    ++results->float_count;
    ++results->swapped_count;
    ++results->shared_count;
    results->max = number;
    results->exclusive_or ^= number * number * number;
    results->wrapped_count = (results->wrapped_count + 1) % 1000;
  }
  return cudaSuccess;
}

cudaError_t warp_operations(WarpResults* results, cudaStream_t /*stream*/) {
  constexpr unsigned lanes = WarpResults::lanes;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto from = [&](unsigned source) {
      return source < lanes ? (source * source) + 1 : (lane * lane) + 1;
    };
    results->from_lane_5[lane] = from(is_broken("warp_operations") && lane == 17 ? 4 : 5);
    results->from_3_below[lane] = from(lane - 3);
    results->from_3_above[lane] = from(lane + 3);
    for (unsigned other = 0; other < lanes; ++other) {
      results->butterfly_sum[lane] += from(other);
      results->ballot[lane] |= other % 3 == 0 ? 1U << other : 0;
    }
    results->votes[lane] = 1;
  }
  return cudaSuccess;
}

cudaError_t round_all(Arithmetic<float>* cases, unsigned count, cudaStream_t /*stream*/) {
  return round_on_host(cases, count);
}

cudaError_t round_all(Arithmetic<double>* cases, unsigned count, cudaStream_t /*stream*/) {
  return round_on_host(cases, count);
}

cudaError_t exchange_in_grid(Exchange* exchange, unsigned blocks, cudaStream_t /*stream*/) {
  return exchange_for("cooperative_launch", exchange, blocks);
}

cudaError_t exchange_in_clusters(Exchange* exchange, unsigned blocks, cudaStream_t /*stream*/) {
  return exchange_for("cluster_launch", exchange, blocks);
}

cudaError_t launch_empty(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                         cudaStream_t /*stream*/) {
  const bool possible = blocks > 0 && threads <= 1024 && shared_bytes <= 49152;
  return possible || is_broken("errors") ? cudaSuccess : cudaErrorInvalidValue;
}

}  // namespace gpuvet::kernels
