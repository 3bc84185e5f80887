#include "harness/probe/nvml_api.hpp"

#include <gtest/gtest.h>

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace gpuvet::nvml {
namespace {

/// Equal for two types that are passed alike. Handles point to types that have no size.
template <class T>
constexpr std::size_t shape() {
  if constexpr (requires { sizeof(*T{}); }) return 1000 + sizeof(*T{});
  return sizeof(T);
}

template <class... Ours, class... Theirs>
void expect_same(Symbol<Ours...> ours, const char* name, nvmlReturn_t (* /*type*/)(Theirs...)) {
  EXPECT_STREQ(ours.name, name);
  EXPECT_EQ(std::vector<std::size_t>{shape<Ours>()...},
            std::vector<std::size_t>{shape<Theirs>()...})
      << name;
}

#define EXPECT_SYMBOL(ours, theirs) expect_same(ours, #theirs, decltype(&(theirs)){})

TEST(NvmlApi, FunctionsMatchNvidiasHeader) {
  EXPECT_SYMBOL(init, nvmlInit_v2);
  EXPECT_SYMBOL(driver_version, nvmlSystemGetDriverVersion);
  EXPECT_SYMBOL(process_name, nvmlSystemGetProcessName);
  EXPECT_SYMBOL(device_count, nvmlDeviceGetCount_v2);
  EXPECT_SYMBOL(by_index, nvmlDeviceGetHandleByIndex_v2);
  EXPECT_SYMBOL(by_bus_id, nvmlDeviceGetHandleByPciBusId_v2);
  EXPECT_SYMBOL(serial, nvmlDeviceGetSerial);
  EXPECT_SYMBOL(vbios, nvmlDeviceGetVbiosVersion);
  EXPECT_SYMBOL(clock, nvmlDeviceGetClockInfo);
  EXPECT_SYMBOL(max_clock, nvmlDeviceGetMaxClockInfo);
  EXPECT_SYMBOL(temperature, nvmlDeviceGetTemperature);
  EXPECT_SYMBOL(power_mw, nvmlDeviceGetPowerUsage);
  EXPECT_SYMBOL(power_limit_mw, nvmlDeviceGetEnforcedPowerLimit);
  EXPECT_SYMBOL(rated_power_mw, nvmlDeviceGetPowerManagementDefaultLimit);
  EXPECT_SYMBOL(link_generation, nvmlDeviceGetCurrPcieLinkGeneration);
  EXPECT_SYMBOL(link_width, nvmlDeviceGetCurrPcieLinkWidth);
  EXPECT_SYMBOL(max_link_generation, nvmlDeviceGetMaxPcieLinkGeneration);
  EXPECT_SYMBOL(max_link_width, nvmlDeviceGetMaxPcieLinkWidth);
  EXPECT_SYMBOL(compute_mode, nvmlDeviceGetComputeMode);
  EXPECT_SYMBOL(set_compute_mode, nvmlDeviceSetComputeMode);
  EXPECT_SYMBOL(clock_event_mask, nvmlDeviceGetCurrentClocksEventReasons);
  EXPECT_SYMBOL(throttle_mask, nvmlDeviceGetCurrentClocksThrottleReasons);
  EXPECT_SYMBOL(compute_processes, nvmlDeviceGetComputeRunningProcesses_v2);
  EXPECT_SYMBOL(mps_processes, nvmlDeviceGetMPSComputeRunningProcesses_v2);
}

TEST(NvmlApi, ConstantsMatchNvidiasHeader) {
  EXPECT_EQ(
      (std::array{success, function_not_found, gpu_is_lost, clock_sm, clock_memory, sensor_gpu}),
      (std::array<int, 6>{NVML_SUCCESS, NVML_ERROR_FUNCTION_NOT_FOUND, NVML_ERROR_GPU_IS_LOST,
                          NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_TEMPERATURE_GPU}));
  EXPECT_EQ(offsetof(ProcessInfo, memory_bytes), offsetof(nvmlProcessInfo_v2_t, usedGpuMemory));
  const std::array<std::uint64_t, 7> bits{nvmlClocksEventReasonApplicationsClocksSetting,
                                          nvmlClocksEventReasonSwPowerCap,
                                          nvmlClocksThrottleReasonHwSlowdown,
                                          nvmlClocksEventReasonSyncBoost,
                                          nvmlClocksEventReasonSwThermalSlowdown,
                                          nvmlClocksThrottleReasonHwThermalSlowdown,
                                          nvmlClocksThrottleReasonHwPowerBrakeSlowdown};
  for (std::size_t i = 0; i < bits.size(); ++i) EXPECT_EQ(clock_events.at(i).bit, bits.at(i));
}

}  // namespace
}  // namespace gpuvet::nvml
#else
TEST(NvmlApi, MatchesNvidiasHeader) {
  GTEST_SKIP() << "nvml.h was not found; configure with -DNVML_INCLUDE_DIR=FOLDER.";
}
#endif
