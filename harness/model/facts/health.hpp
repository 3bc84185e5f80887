#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "harness/base/enum_names.hpp"
#include "harness/base/json/value.hpp"

namespace gpuvet {

/// Flags are 0 or 1. Counts without "lifetime" start again when the driver is loaded.
enum class Reading : std::uint8_t {
  ecc_corrected,
  ecc_uncorrected,
  ecc_lifetime_corrected,
  ecc_lifetime_uncorrected,
  sram_threshold_exceeded,
  rows_corrected,
  rows_uncorrected,
  rows_pending,
  rows_failed,
  pages_single_bit,
  pages_double_bit,
  pages_pending,
  repair_pending,
  unrepairable,
  inforom_corrupt,
  /// NVML's number: 0 none, 1 reset, 2 reboot, 3 drain peer traffic, 4 drain and reset.
  recovery_action,
  /// NVML's mask.
  clock_events,
  temperature_c,
  max_temperature_c,
  /// The distance to the nearest limit, which newer GPUs give instead of the limit.
  temperature_margin_c,
  memory_temperature_c,
  max_memory_temperature_c,
  pcie_replays,
  pcie_width,
  nvlinks,
  nvlinks_active,
  nvlinks_to_switches,
  nvlink_recoveries,
  /// NVML's number: 1 not started, 2 in progress, 3 completed.
  fabric_state,
  fabric_failed,
  fabric_degraded,
};
constexpr auto names(Reading /*unused*/) {
  return std::array{"ecc_corrected",
                    "ecc_uncorrected",
                    "ecc_lifetime_corrected",
                    "ecc_lifetime_uncorrected",
                    "sram_threshold_exceeded",
                    "rows_corrected",
                    "rows_uncorrected",
                    "rows_pending",
                    "rows_failed",
                    "pages_single_bit",
                    "pages_double_bit",
                    "pages_pending",
                    "repair_pending",
                    "unrepairable",
                    "inforom_corrupt",
                    "recovery_action",
                    "clock_events",
                    "temperature_c",
                    "max_temperature_c",
                    "temperature_margin_c",
                    "memory_temperature_c",
                    "max_memory_temperature_c",
                    "pcie_replays",
                    "pcie_width",
                    "nvlinks",
                    "nvlinks_active",
                    "nvlinks_to_switches",
                    "nvlink_recoveries",
                    "fabric_state",
                    "fabric_failed",
                    "fabric_degraded"};
}

/// The bits of Reading::clock_events.
namespace clock_event {
inline constexpr std::int64_t application_clocks = 0x02;
inline constexpr std::int64_t power_cap = 0x04;
inline constexpr std::int64_t hardware_slowdown = 0x08;
inline constexpr std::int64_t sync_boost = 0x10;
inline constexpr std::int64_t software_thermal = 0x20;
inline constexpr std::int64_t hardware_thermal = 0x40;
inline constexpr std::int64_t power_brake = 0x80;

struct Named {
  std::int64_t bit;
  const char* name;
};
inline constexpr std::array<Named, 7> all{{
    {.bit = application_clocks, .name = "application_clocks"},
    {.bit = power_cap, .name = "power_cap"},
    {.bit = hardware_slowdown, .name = "hardware_slowdown"},
    {.bit = sync_boost, .name = "sync_boost"},
    {.bit = software_thermal, .name = "software_thermal"},
    {.bit = hardware_thermal, .name = "hardware_thermal"},
    {.bit = power_brake, .name = "power_brake"},
}};

}  // namespace clock_event

/// A GPU's counters and flags at one moment.
struct Health {
  /// What the GPU does not have is left out.
  std::map<std::string, std::int64_t> readings;
  /// For readings that it has and would not give, the error.
  std::map<std::string, std::string> errors;
  UnknownKeys unknown;

  [[nodiscard]] std::optional<std::int64_t> operator[](Reading which) const {
    const auto found = readings.find(name_of(which));
    return found == readings.end() ? std::nullopt : std::optional(found->second);
  }
  void set(Reading which, std::int64_t value) { readings[name_of(which)] = value; }
};

/// A GPU as NVML lists it, whether or not CUDA does.
struct DriverGpu {
  std::string bus_id;
  /// How many MIG instances it has. Absent when MIG is off.
  std::optional<int> mig_instances;
  UnknownKeys unknown;
};

}  // namespace gpuvet
