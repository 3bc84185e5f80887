#pragma once

#include <array>
#include <cstdint>

/// The constants and structs of nvml_api.hpp.
namespace gpuvet::nvml {

struct DeviceHandle;
using Device = DeviceHandle*;
struct EventSetHandle;
using EventSet = EventSetHandle*;

inline constexpr int success = 0;
inline constexpr int no_permission = 4;
inline constexpr int insufficient_size = 7;
inline constexpr int timeout = 10;
inline constexpr int function_not_found = 13;
inline constexpr int corrupted_inforom = 14;
inline constexpr int gpu_is_lost = 15;
inline constexpr int reset_required = 16;
inline constexpr int unknown_error = 999;
/// Invalid argument, not supported, no permission, function not found, no data, argument version
/// mismatch, and deprecated.
inline constexpr std::array not_offered{2, 3, no_permission, function_not_found, 21, 25, 26};

inline constexpr int clock_sm = 1;
inline constexpr int clock_memory = 2;
inline constexpr int sensor_gpu = 0;
inline constexpr int memory_max_threshold = 2;
inline constexpr int gpu_max_threshold = 3;
inline constexpr int corrected = 0;
inline constexpr int uncorrected = 1;
inline constexpr int since_load = 0;
inline constexpr int lifetime = 1;
inline constexpr int unsigned_int_type = 1;
inline constexpr unsigned most_nvlinks = 36;
inline constexpr unsigned long long xid_event = 8;

inline constexpr unsigned all_recoveries_field = 59;
inline constexpr unsigned memory_temperature_field = 82;
inline constexpr unsigned switch_links_field = 147;
inline constexpr unsigned link_recoveries_field = 162;
inline constexpr unsigned c2c_links_field = 170;
inline constexpr unsigned c2c_state_field = 171;
inline constexpr unsigned c2c_speed_field = 172;
/// From Blackwell on: malformed packets, packets with errors, and errors past the link's threshold.
inline constexpr std::array link_error_fields{206U, 208U, 211U};
inline constexpr unsigned recovery_events_field = 215;
inline constexpr unsigned recovery_action_field = 230;

template <class Struct>
constexpr unsigned version_of(unsigned number) {
  return static_cast<unsigned>(sizeof(Struct)) | number << 24U;
}

struct PciInfo {
  std::array<char, 16> old_bus_id;
  unsigned domain;
  unsigned bus;
  unsigned device;
  std::array<unsigned, 2> ids;
  std::array<char, 32> bus_id;
};

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct Utilization {
  unsigned gpu_percent;
  unsigned memory_percent;
};

struct SramErrors {
  unsigned version;
  std::array<unsigned long long, 11> counts;
  unsigned threshold_exceeded;
};

struct RepairStatus {
  unsigned version;
  unsigned channel_pending;
  unsigned tpc_pending;
};

struct Margin {
  unsigned version;
  int degrees;
};

struct FieldValue {
  unsigned id;
  unsigned scope;
  std::array<long long, 2> times;
  int type;
  int code;
  unsigned long long value;
};

struct OldFabric {
  std::array<unsigned char, 16> cluster;
  int status;
  unsigned clique;
  unsigned char state;
};

struct Fabric {
  unsigned version;
  OldFabric basic;
  unsigned health_mask;
};

struct FabricWithSummary {
  Fabric fabric;
  unsigned char summary;
};

struct Event {
  Device device;
  unsigned long long type;
  unsigned long long data;
  std::array<unsigned, 2> instances;
};

/// Before 450.66.
struct OldProcessInfo {
  unsigned pid;
  unsigned long long memory_bytes;
};

struct ProcessInfo {
  unsigned pid;
  /// All ones when unknown.
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

}  // namespace gpuvet::nvml
