#pragma once

#include <array>
#include <cstdint>

/// The part of NVML's ABI that gpuvet uses. Some toolkits lack nvml.h, so it is declared here,
/// and tests/probe/nvml_api_test.cpp holds it against NVIDIA's header. Names carry their version
/// suffix: through dlsym, the plain name is the oldest ABI.
namespace gpuvet::nvml {

struct DeviceHandle;
using Device = DeviceHandle*;

inline constexpr int success = 0;
inline constexpr int function_not_found = 13;
inline constexpr int gpu_is_lost = 15;

inline constexpr int clock_sm = 1;
inline constexpr int clock_memory = 2;
inline constexpr int sensor_gpu = 0;

struct ProcessInfo {
  unsigned pid;
  /// All ones when unknown.
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct ClockEvent {
  std::uint64_t bit;
  const char* name;
};
inline constexpr std::array<ClockEvent, 7> clock_events{{
    {.bit = 0x02, .name = "application_clocks"},
    {.bit = 0x04, .name = "power_cap"},
    {.bit = 0x08, .name = "hardware_slowdown"},
    {.bit = 0x10, .name = "sync_boost"},
    {.bit = 0x20, .name = "software_thermal"},
    {.bit = 0x40, .name = "hardware_thermal"},
    {.bit = 0x80, .name = "power_brake"},
}};

template <class... Parameters>
struct Symbol {
  const char* name;
};
using NumberSymbol = Symbol<Device, unsigned*>;
using SelectedNumberSymbol = Symbol<Device, int, unsigned*>;
using TextSymbol = Symbol<Device, char*, unsigned>;
using ProcessesSymbol = Symbol<Device, unsigned*, ProcessInfo*>;

inline constexpr Symbol<> init{"nvmlInit_v2"};
inline constexpr Symbol<char*, unsigned> driver_version{"nvmlSystemGetDriverVersion"};
inline constexpr Symbol<unsigned, char*, unsigned> process_name{"nvmlSystemGetProcessName"};
inline constexpr Symbol<unsigned*> device_count{"nvmlDeviceGetCount_v2"};
inline constexpr Symbol<unsigned, Device*> by_index{"nvmlDeviceGetHandleByIndex_v2"};
inline constexpr Symbol<const char*, Device*> by_bus_id{"nvmlDeviceGetHandleByPciBusId_v2"};
inline constexpr TextSymbol serial{"nvmlDeviceGetSerial"};
inline constexpr TextSymbol vbios{"nvmlDeviceGetVbiosVersion"};
inline constexpr SelectedNumberSymbol clock{"nvmlDeviceGetClockInfo"};
inline constexpr SelectedNumberSymbol max_clock{"nvmlDeviceGetMaxClockInfo"};
inline constexpr SelectedNumberSymbol temperature{"nvmlDeviceGetTemperature"};
inline constexpr NumberSymbol power_mw{"nvmlDeviceGetPowerUsage"};
inline constexpr NumberSymbol power_limit_mw{"nvmlDeviceGetEnforcedPowerLimit"};
inline constexpr NumberSymbol rated_power_mw{"nvmlDeviceGetPowerManagementDefaultLimit"};
inline constexpr NumberSymbol link_generation{"nvmlDeviceGetCurrPcieLinkGeneration"};
inline constexpr NumberSymbol link_width{"nvmlDeviceGetCurrPcieLinkWidth"};
inline constexpr NumberSymbol max_link_generation{"nvmlDeviceGetMaxPcieLinkGeneration"};
inline constexpr NumberSymbol max_link_width{"nvmlDeviceGetMaxPcieLinkWidth"};
inline constexpr NumberSymbol compute_mode{"nvmlDeviceGetComputeMode"};
inline constexpr Symbol<Device, int> set_compute_mode{"nvmlDeviceSetComputeMode"};
inline constexpr Symbol<Device, unsigned long long*> clock_event_mask{
    "nvmlDeviceGetCurrentClocksEventReasons"};
/// The same, before R535.
inline constexpr Symbol<Device, unsigned long long*> throttle_mask{
    "nvmlDeviceGetCurrentClocksThrottleReasons"};
/// Not _v3, which early R535 drivers answer with records of another size.
inline constexpr ProcessesSymbol compute_processes{"nvmlDeviceGetComputeRunningProcesses_v2"};
inline constexpr ProcessesSymbol mps_processes{"nvmlDeviceGetMPSComputeRunningProcesses_v2"};

}  // namespace gpuvet::nvml
