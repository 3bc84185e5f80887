#pragma once

#include "harness/model/facts/health.hpp"

namespace gpuvet {

/// What a GPU was doing when gpuvet first looked. These are stored beside its health readings, and
/// are shown but never judged: a GPU that runs a job is not faulty.
enum class Activity : std::uint8_t {
  utilization_percent,
  /// Those with a compute context that this user can see, without an MPS server.
  processes,
  process_memory_mib,
  sm_clock_mhz,
  power_w,
};
constexpr auto names(Activity /*unused*/) {
  return std::array{"utilization_percent", "processes", "process_memory_mib", "sm_clock_mhz",
                    "power_w"};
}

inline std::optional<std::int64_t> activity_of(const Health& health, Activity which) {
  const auto found = health.readings.find(name_of(which));
  return found == health.readings.end() ? std::nullopt : std::optional(found->second);
}

inline void set_activity(Health& health, Activity which, std::int64_t value) {
  health.readings[name_of(which)] = value;
}

}  // namespace gpuvet
