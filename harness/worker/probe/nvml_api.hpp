#pragma once

#include "harness/worker/probe/nvml_types.hpp"

/// The part of NVML's ABI that gpuvet uses. Some toolkits lack nvml.h, so it is declared here,
/// and tests/probe/nvml_api_test.cpp holds it against NVIDIA's header. Names carry their version
/// suffix: through dlsym, the plain name is the oldest ABI.
namespace gpuvet::nvml {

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
inline constexpr Symbol<Device, Utilization*> utilization{"nvmlDeviceGetUtilizationRates"};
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
inline constexpr Symbol<Device, unsigned*, OldProcessInfo*> old_compute_processes{
    "nvmlDeviceGetComputeRunningProcesses"};

inline constexpr TextSymbol name{"nvmlDeviceGetName"};
inline constexpr TextSymbol uuid{"nvmlDeviceGetUUID"};
inline constexpr Symbol<Device, char*> firmware{"nvmlDeviceGetGspFirmwareVersion"};
inline constexpr Symbol<Device, PciInfo*> pci_info{"nvmlDeviceGetPciInfo_v3"};
/// It fills a shorter struct, which has the numbers in the same places.
inline constexpr Symbol<Device, PciInfo*> old_pci_info{"nvmlDeviceGetPciInfo_v2"};
inline constexpr NumberSymbol cuda_cores{"nvmlDeviceGetNumGpuCores"};
inline constexpr Symbol<Device, Memory*> memory{"nvmlDeviceGetMemoryInfo"};
inline constexpr Symbol<Device, int*, int*> capability{"nvmlDeviceGetCudaComputeCapability"};
inline constexpr Symbol<Device, unsigned*, unsigned*> ecc_mode{"nvmlDeviceGetEccMode"};
inline constexpr Symbol<Device, unsigned*, unsigned*> mig_mode{"nvmlDeviceGetMigMode"};
inline constexpr NumberSymbol persistence{"nvmlDeviceGetPersistenceMode"};
inline constexpr NumberSymbol minor_number{"nvmlDeviceGetMinorNumber"};
inline constexpr NumberSymbol most_mig_devices{"nvmlDeviceGetMaxMigDeviceCount"};
inline constexpr Symbol<Device, unsigned, Device*> mig_device{
    "nvmlDeviceGetMigDeviceHandleByIndex"};

inline constexpr Symbol<Device, int, int, unsigned long long*> ecc_errors{
    "nvmlDeviceGetTotalEccErrors"};
inline constexpr Symbol<Device, SramErrors*> sram_errors{"nvmlDeviceGetSramEccErrorStatus"};
inline constexpr Symbol<Device, unsigned*, unsigned*, unsigned*, unsigned*> remapped_rows{
    "nvmlDeviceGetRemappedRows"};
inline constexpr Symbol<Device, int, unsigned*, unsigned long long*> retired_pages{
    "nvmlDeviceGetRetiredPages"};
inline constexpr NumberSymbol pages_pending{"nvmlDeviceGetRetiredPagesPendingStatus"};
inline constexpr Symbol<Device, RepairStatus*> repair_status{"nvmlDeviceGetRepairStatus"};
inline constexpr NumberSymbol unrepairable_memory{"nvmlDeviceGetUnrepairableMemoryFlag_v1"};
inline constexpr Symbol<Device> validate_inforom{"nvmlDeviceValidateInforom"};
inline constexpr SelectedNumberSymbol temperature_threshold{"nvmlDeviceGetTemperatureThreshold"};
inline constexpr Symbol<Device, Margin*> temperature_margin{"nvmlDeviceGetMarginTemperature"};
inline constexpr NumberSymbol pcie_replays{"nvmlDeviceGetPcieReplayCounter"};
inline constexpr Symbol<Device, unsigned, unsigned*> nvlink_state{"nvmlDeviceGetNvLinkState"};
inline constexpr Symbol<Device, unsigned, PciInfo*> nvlink_far_end{
    "nvmlDeviceGetNvLinkRemotePciInfo_v2"};
inline constexpr Symbol<Device, Fabric*> fabric{"nvmlDeviceGetGpuFabricInfoV"};
inline constexpr Symbol<Device, OldFabric*> old_fabric{"nvmlDeviceGetGpuFabricInfo"};
inline constexpr Symbol<Device, int, FieldValue*> field_values{"nvmlDeviceGetFieldValues"};

inline constexpr Symbol<EventSet*> create_events{"nvmlEventSetCreate"};
inline constexpr Symbol<Device, unsigned long long, EventSet> register_events{
    "nvmlDeviceRegisterEvents"};
inline constexpr Symbol<EventSet, Event*, unsigned> wait_event{"nvmlEventSetWait_v2"};
inline constexpr Symbol<EventSet, Event*, unsigned> old_wait_event{"nvmlEventSetWait"};

}  // namespace gpuvet::nvml
