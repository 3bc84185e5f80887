#include "harness/model/check/clock_causes.hpp"

#include <fmt/format.h>

namespace gpuvet {
namespace {

/// A slowdown bit can blip while clocks change, so one sample proves nothing. Twenty are a second,
/// which is too long however long the check was.
bool lasted(const Conditions& conditions, const std::string& event) {
  const auto found = conditions.clock_events.find(event);
  return found != conditions.clock_events.end() && found->second >= 2 &&
         found->second >= std::min(20, conditions.samples / 4);
}

Strings readings(const Evidence& evidence) {
  const Conditions& seen = evidence.conditions;
  Strings lines;
  if (seen.sm_clock_mhz) {
    lines.push_back(fmt::format("SM clock {} MHz; rated {} MHz",
                                figure_text(seen.sm_clock_mhz->median),
                                figure_text(evidence.gpu.rated_sm_clock_mhz)));
  }
  if (seen.temperature_c && seen.power_w) {
    lines.push_back(fmt::format("up to {:.0f} C and {:.0f} W; the power limit is {} W",
                                seen.temperature_c->max, seen.power_w->max,
                                evidence.gpu.power_limit_w));
  }
  for (const auto& [event, count] : seen.clock_events) {
    lines.push_back(fmt::format("clock event {} in {} of {} samples", event, count, seen.samples));
  }
  return lines;
}

}  // namespace

std::optional<Finding> slowdown_for(std::int64_t events, Strings evidence) {
  using namespace clock_event;
  if ((events & power_brake) != 0) {
    return finding("clock.power_brake", "The system's power brake is slowing the GPU.",
                   std::move(evidence));
  }
  if ((events & (hardware_thermal | software_thermal)) != 0) {
    return finding("clock.thermal", "The GPU is throttled because it is too hot.",
                   std::move(evidence));
  }
  if ((events & hardware_slowdown) == 0) return std::nullopt;
  return finding("clock.hardware_slowdown", "A hardware slowdown is reducing the GPU's clocks.",
                 std::move(evidence));
}

Finding lowered_power_limit(const Gpu& gpu, Strings evidence) {
  return finding("clock.power_limit_lowered",
                 fmt::format("The power limit is set to {} W, below the GPU's default of {} W.",
                             gpu.power_limit_w, gpu.rated_power_w),
                 std::move(evidence));
}

std::int64_t lasting_clock_events(const Conditions& conditions) {
  std::int64_t events = 0;
  for (const clock_event::Named& event : clock_event::all) {
    if (lasted(conditions, event.name)) events |= event.bit;
  }
  return events;
}

std::optional<Finding> protective_slowdown(const Evidence& evidence) {
  const std::int64_t events = lasting_clock_events(evidence.conditions);
  return events == 0 ? std::nullopt : slowdown_for(events, readings(evidence));
}

std::optional<Finding> clock_cause(const Evidence& evidence, std::optional<double> sm_clock_mhz) {
  if (auto slowdown = protective_slowdown(evidence)) return slowdown;
  const Gpu& gpu = evidence.gpu;
  const Conditions& seen = evidence.conditions;
  // GeForce cards run compute work up to 8% below their rated memory clock.
  constexpr double low_share = 0.9;
  if (seen.memory_clock_mhz &&
      seen.memory_clock_mhz->max < low_share * gpu.rated_memory_clock_mhz) {
    return finding(
        "clock.held_low", "The memory clock stays below its rated speed.",
        {fmt::format("memory clock {} MHz; rated {} MHz", figure_text(seen.memory_clock_mhz->max),
                     figure_text(gpu.rated_memory_clock_mhz))});
  }
  if (!sm_clock_mhz && seen.sm_clock_mhz) sm_clock_mhz = seen.sm_clock_mhz->max;
  if (!sm_clock_mhz || *sm_clock_mhz >= low_share * gpu.rated_sm_clock_mhz) return std::nullopt;
  if (!lasted(seen, "power_cap")) {
    return finding("clock.held_low", "The SM clock stays below its rated speed.",
                   readings(evidence));
  }
  if (gpu.power_limit_w < gpu.rated_power_w) return lowered_power_limit(gpu, readings(evidence));
  return finding("clock.power_capped",
                 "The GPU reaches its full power limit at an unusually low clock.",
                 readings(evidence));
}

}  // namespace gpuvet
