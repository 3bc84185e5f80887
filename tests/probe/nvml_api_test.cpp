#include "harness/worker/probe/nvml_api.hpp"

#include <gtest/gtest.h>

#include "harness/model/facts/health.hpp"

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
  EXPECT_SYMBOL(utilization, nvmlDeviceGetUtilizationRates);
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

TEST(NvmlApi, HealthFunctionsMatchNvidiasHeader) {
  EXPECT_SYMBOL(old_compute_processes, nvmlDeviceGetComputeRunningProcesses);
  EXPECT_SYMBOL(name, nvmlDeviceGetName);
  EXPECT_SYMBOL(uuid, nvmlDeviceGetUUID);
  EXPECT_SYMBOL(firmware, nvmlDeviceGetGspFirmwareVersion);
  EXPECT_SYMBOL(pci_info, nvmlDeviceGetPciInfo_v3);
  EXPECT_SYMBOL(old_pci_info, nvmlDeviceGetPciInfo_v2);
  EXPECT_SYMBOL(memory, nvmlDeviceGetMemoryInfo);
  EXPECT_SYMBOL(capability, nvmlDeviceGetCudaComputeCapability);
  EXPECT_SYMBOL(cuda_cores, nvmlDeviceGetNumGpuCores);
  EXPECT_SYMBOL(nvlink_far_end, nvmlDeviceGetNvLinkRemotePciInfo_v2);
  EXPECT_SYMBOL(ecc_mode, nvmlDeviceGetEccMode);
  EXPECT_SYMBOL(persistence, nvmlDeviceGetPersistenceMode);
  EXPECT_SYMBOL(minor_number, nvmlDeviceGetMinorNumber);
  EXPECT_SYMBOL(mig_mode, nvmlDeviceGetMigMode);
  EXPECT_SYMBOL(most_mig_devices, nvmlDeviceGetMaxMigDeviceCount);
  EXPECT_SYMBOL(mig_device, nvmlDeviceGetMigDeviceHandleByIndex);
  EXPECT_SYMBOL(ecc_errors, nvmlDeviceGetTotalEccErrors);
  EXPECT_SYMBOL(sram_errors, nvmlDeviceGetSramEccErrorStatus);
  EXPECT_SYMBOL(remapped_rows, nvmlDeviceGetRemappedRows);
  EXPECT_SYMBOL(retired_pages, nvmlDeviceGetRetiredPages);
  EXPECT_SYMBOL(pages_pending, nvmlDeviceGetRetiredPagesPendingStatus);
  EXPECT_SYMBOL(repair_status, nvmlDeviceGetRepairStatus);
  EXPECT_SYMBOL(validate_inforom, nvmlDeviceValidateInforom);
  EXPECT_SYMBOL(temperature_threshold, nvmlDeviceGetTemperatureThreshold);
  EXPECT_SYMBOL(temperature_margin, nvmlDeviceGetMarginTemperature);
  EXPECT_SYMBOL(pcie_replays, nvmlDeviceGetPcieReplayCounter);
  EXPECT_SYMBOL(nvlink_state, nvmlDeviceGetNvLinkState);
  EXPECT_SYMBOL(old_fabric, nvmlDeviceGetGpuFabricInfo);
  EXPECT_SYMBOL(field_values, nvmlDeviceGetFieldValues);
  EXPECT_SYMBOL(register_events, nvmlDeviceRegisterEvents);
  EXPECT_SYMBOL(create_events, nvmlEventSetCreate);
  EXPECT_SYMBOL(wait_event, nvmlEventSetWait_v2);
  EXPECT_SYMBOL(old_wait_event, nvmlEventSetWait);
}

TEST(NvmlApi, HealthStructsAndConstantsMatchNvidiasHeader) {
  const std::vector<std::pair<std::size_t, std::size_t>> pairs{
      {version_of<Fabric>(2), nvmlGpuFabricInfo_v2},
      {version_of<SramErrors>(1), nvmlEccSramErrorStatus_v1},
      {version_of<RepairStatus>(1), nvmlRepairStatus_v1},
      {version_of<Margin>(1), nvmlMarginTemperature_v1},
      {offsetof(Fabric, health_mask), offsetof(nvmlGpuFabricInfo_v2_t, healthMask)},
      {offsetof(OldFabric, state), offsetof(nvmlGpuFabricInfo_t, state)},
      {offsetof(OldFabric, status), offsetof(nvmlGpuFabricInfo_t, status)},
      {offsetof(SramErrors, threshold_exceeded),
       offsetof(nvmlEccSramErrorStatus_t, bThresholdExceeded)},
      {offsetof(FieldValue, code), offsetof(nvmlFieldValue_t, nvmlReturn)},
      {offsetof(FieldValue, value), offsetof(nvmlFieldValue_t, value)},
      {offsetof(Event, data), offsetof(nvmlEventData_t, eventData)},
      {offsetof(PciInfo, device), offsetof(nvmlPciInfo_t, device)},
      {insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE},
      {timeout, NVML_ERROR_TIMEOUT},
      {corrupted_inforom, NVML_ERROR_CORRUPTED_INFOROM},
      {memory_max_threshold, NVML_TEMPERATURE_THRESHOLD_MEM_MAX},
      {gpu_max_threshold, NVML_TEMPERATURE_THRESHOLD_GPU_MAX},
      {uncorrected, NVML_MEMORY_ERROR_TYPE_UNCORRECTED},
      {lifetime, NVML_AGGREGATE_ECC},
      {unsigned_int_type, NVML_VALUE_TYPE_UNSIGNED_INT},
      {version_of<FabricWithSummary>(3), nvmlGpuFabricInfo_v3},
      {offsetof(FabricWithSummary, summary), offsetof(nvmlGpuFabricInfo_v3_t, healthSummary)},
      {offsetof(PciInfo, ids), offsetof(nvmlPciInfo_t, pciDeviceId)},
      {fabric_field::degraded.shift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW},
      {fabric_field::route_recovery.shift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY},
      {fabric_field::route_unhealthy.shift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY},
      {fabric_field::access_timeout.shift,
       NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY},
      {fabric_field::configuration.shift,
       NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION},
#ifdef NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_GFM_STATE
      {fabric_field::partition_assigned.shift,
       NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_PARTITION_ASSIGNED},
      {fabric_field::manager_connected.shift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_GFM_STATE},
      {sizeof(unsigned), sizeof(nvmlUnrepairableMemoryStatus_v1_t)},
      {recovery_actions.size() - 1, NVML_GPU_RECOVERY_ACTION_SYSTEM_REBOOT},
#endif
      {reset_required, NVML_ERROR_RESET_REQUIRED},
      {unknown_error, NVML_ERROR_UNKNOWN},
      {c2c_links_field, NVML_FI_DEV_C2C_LINK_COUNT},
      {c2c_state_field, NVML_FI_DEV_C2C_LINK_GET_STATUS},
      {c2c_speed_field, NVML_FI_DEV_C2C_LINK_GET_MAX_BW},
      {link_error_fields[0], NVML_FI_DEV_NVLINK_COUNT_MALFORMED_PACKET_ERRORS},
      {link_error_fields[1], NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS},
      {link_error_fields[2], NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS},
      {recovery_events_field, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS},
      {xid_event, nvmlEventTypeXidCriticalError},
      {all_recoveries_field, NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL},
      {memory_temperature_field, NVML_FI_DEV_MEMORY_TEMP},
      {switch_links_field, NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT},
      {link_recoveries_field, NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY},
      {recovery_action_field, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION}};
  for (std::size_t i = 0; i < pairs.size(); ++i) EXPECT_EQ(pairs[i].first, pairs[i].second) << i;
}

TEST(NvmlApi, ConstantsMatchNvidiasHeader) {
  EXPECT_EQ(
      (std::array{success, function_not_found, gpu_is_lost, clock_sm, clock_memory, sensor_gpu}),
      (std::array<int, 6>{NVML_SUCCESS, NVML_ERROR_FUNCTION_NOT_FOUND, NVML_ERROR_GPU_IS_LOST,
                          NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_TEMPERATURE_GPU}));
  EXPECT_EQ(offsetof(ProcessInfo, memory_bytes), offsetof(nvmlProcessInfo_v2_t, usedGpuMemory));
  const std::array<std::int64_t, 7> bits{nvmlClocksEventReasonApplicationsClocksSetting,
                                         nvmlClocksEventReasonSwPowerCap,
                                         nvmlClocksThrottleReasonHwSlowdown,
                                         nvmlClocksEventReasonSyncBoost,
                                         nvmlClocksEventReasonSwThermalSlowdown,
                                         nvmlClocksThrottleReasonHwThermalSlowdown,
                                         nvmlClocksThrottleReasonHwPowerBrakeSlowdown};
  for (std::size_t i = 0; i < bits.size(); ++i) EXPECT_EQ(clock_event::all.at(i).bit, bits.at(i));
}

}  // namespace
}  // namespace gpuvet::nvml
#else
TEST(NvmlApi, MatchesNvidiasHeader) {
  GTEST_SKIP() << "nvml.h was not found; configure with -DNVML_INCLUDE_DIR=FOLDER.";
}
#endif
