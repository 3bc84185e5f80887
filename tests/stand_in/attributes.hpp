#pragma once

#include <cuda.h>

#include <map>

#include "tests/stand_in/settings.hpp"

namespace stand_in {

/// What libcuda and the runtime both say. The rest is zero.
inline int attribute(int which) {
  const std::map<int, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, number("capability", 90) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, number("capability", 90) % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, number("sms", 1)},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 256 * 1024},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, bus_bits},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, rated_clock_mhz * 1000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, memory_clock_mhz * 1000},
      {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, number("copy_engines", 3)},
      {CU_DEVICE_ATTRIBUTE_ECC_ENABLED, number("ecc", 1)},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, compute_mode()},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, number("features", 1)},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, number("features", 1)},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, number("features", 1)},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, number("features", 1)},
      {CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED, number("features", 1)},
      {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, number("features", 1)}};
  const auto found = values.find(which);
  return found == values.end() ? 0 : found->second;
}

}  // namespace stand_in
