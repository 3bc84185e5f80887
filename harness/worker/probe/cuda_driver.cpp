#include "harness/worker/probe/cuda_driver.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "harness/worker/probe/uuid.hpp"

namespace gpuvet {

template <class... Arguments>
int CudaDriver::call(const char* name, Arguments... arguments) const {
  auto* function = library_.symbol<int(Arguments...)>(name);
  return function == nullptr ? CUDA_ERROR_NOT_FOUND : function(arguments...);
}

template <class... Arguments>
void CudaDriver::require(const char* name, Arguments... arguments) const {
  if (const int code = call(name, arguments...); code != CUDA_SUCCESS) {
    throw std::runtime_error(fmt::format("{} returned {}", name, code));
  }
}

std::string CudaDriver::cuda_version() const {
  int version = 0;
  if (call("cuDriverGetVersion", &version) != CUDA_SUCCESS || version <= 0) return {};
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

void CudaDriver::start() {
  if (!library_) return;
  const int code = call("cuInit", 0U);
  facts_.init_code = code;
  facts_.stub = code == CUDA_ERROR_STUB_LIBRARY;
  const char* name = nullptr;
  if (code != CUDA_SUCCESS && call("cuGetErrorName", code, &name) == CUDA_SUCCESS) {
    facts_.error = name;
  }
}

Gpu CudaDriver::describe(int device) const {
  // An attribute that an old driver lacks reads as zero.
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    return call("cuDeviceGetAttribute", &value, which, device) == CUDA_SUCCESS ? value : 0;
  };
  Gpu gpu;
  std::array<char, 256> text{};
  constexpr int capacity = static_cast<int>(text.size()) - 1;
  require("cuDeviceGetName", text.data(), capacity, device);
  gpu.name = text.data();
  gpu.mig = gpu.name.find(" MIG ") != std::string::npos;
  require("cuDeviceGetPCIBusId", text.data(), capacity, device);
  gpu.pci_bus_id = lower_case(text.data());
  // The first version gives a MIG instance its parent's UUID.
  if (CUuuid uuid{}; call("cuDeviceGetUuid_v2", &uuid, device) == CUDA_SUCCESS ||
                     call("cuDeviceGetUuid", &uuid, device) == CUDA_SUCCESS) {
    gpu.uuid = uuid_text(uuid, gpu.mig);
  }
  require("cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
  gpu.compute_capability =
      fmt::format("{}.{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  gpu.sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.l2_bytes = static_cast<std::uint64_t>(attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
  gpu.memory_bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  gpu.rated_sm_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  gpu.rated_memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000;
  gpu.copy_engines = attribute(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
  gpu.ecc = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0;
  gpu.integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  gpu.coherent_host_link =
      gpu.integrated ||
      attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) != 0;
  gpu.watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  gpu.compute_mode = compute_mode_name(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE));
  return gpu;
}

std::vector<Gpu> CudaDriver::gpus() const {
  int count = 0;
  require("cuDeviceGetCount", &count);
  std::vector<Gpu> found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    require("cuDeviceGet", &device, ordinal);
    found.push_back(describe(device));
  }
  return found;
}

}  // namespace gpuvet
