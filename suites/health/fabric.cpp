#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

namespace gpuvet::health {
namespace {

using enum Reading;

struct FabricState {
  FabricField field;
  std::int64_t value;
  const char* meaning;
  /// It may pass by itself.
  bool is_passing = false;
};

constexpr std::int64_t is_true = 1;
constexpr std::int64_t is_false = 2;
constexpr FabricState fabric_states[] = {
    {fabric_field::route_unhealthy, is_true, "a route is unhealthy"},
    {fabric_field::partition_assigned, is_false, "the GPU is in no partition"},
    {fabric_field::manager_connected, is_false, "the rack's Fabric Manager is disconnected"},
    {fabric_field::route_recovery, is_true, "a route is being recovered", true},
    {fabric_field::access_timeout, is_true, "it is recovering from a timed-out access", true}};

std::string misconfiguration(std::int64_t number) {
  constexpr std::array causes{"the system's GUID is wrong",
                              "the chassis's serial number is wrong",
                              "it has no partition",
                              "too few NVLinks are up",
                              "the GPU's firmware is incompatible",
                              "the tray's location is wrong",
                              "the GPU's state is invalid"};
  const auto index = static_cast<std::size_t>(number - 2);
  return index < causes.size() ? fmt::format("it is misconfigured: {}", causes.at(index))
                               : "it is misconfigured";
}

std::optional<Finding> ill_health(const Gpu& gpu, const Readings& values) {
  constexpr std::int64_t unhealthy = 2;
  Strings lines;
  Effect effect = Effect::warn;
  const auto add = [&](const std::string& line, bool is_passing) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    if (!is_passing) effect = Effect::fail;
  };
  if (values.most(fabric_summary) == unhealthy || values.least(fabric_summary) == unhealthy)
    add("NVML's summary is Unhealthy", false);
  for (const auto& health : {gpu.health, gpu.health_after}) {
    const std::int64_t mask = health ? (*health)[fabric_health].value_or(0) : 0;
    for (const FabricState& state : fabric_states) {
      if (state.field.in(mask) == state.value) add(state.meaning, state.is_passing);
    }
    if (const auto number = fabric_field::configuration.in(mask); number > 1)
      add(misconfiguration(number), false);
  }
  if (lines.empty()) return std::nullopt;
  return with_effect(
      finding("health.fabric_unhealthy",
              effect == Effect::fail ? "The GPU has joined the NVLink fabric, which is unhealthy."
                                     : "The NVLink fabric is recovering from a fault.",
              lines),
      effect);
}

Findings judge_fabric(const Evidence& evidence, const Readings& values) {
  constexpr std::int64_t completed = 3;
  constexpr std::int64_t limited_capacity = 3;
  const bool is_complete = values.least(fabric_state) >= completed;
  if (!is_complete || values.most(fabric_failed) > 0) {
    const Finding absent = driver::fabric_not_ready(
        evidence, "The GPU has not joined the NVLink fabric.",
        {is_complete ? "its registration failed" : "its registration has not completed"});
    // CUDA does not wait for a registration that has failed, and then has no NVLink.
    const bool may_come = !is_complete && driver::cuda_works(evidence.result);
    return {may_come ? with_effect(absent, Effect::warn)
                     : after_root_cause(absent, evidence.result)};
  }
  if (auto found = ill_health(evidence.gpu, values)) return {*found};
  if (values.most(fabric_degraded) == 0 && values.most(fabric_summary) != limited_capacity)
    return {};
  return {finding("health.nvlink_down", "The GPU's fabric runs at reduced bandwidth.",
                  {identity(evidence.gpu)})};
}

}  // namespace

Descriptor fabric() {
  return of_readings(
      {.purpose = "The GPU has joined its NVLink fabric, which is healthy and at full bandwidth.",
       .method =
           "Reads the fabric's state, status and health from NVML, which has them from Hopper on."},
      {fabric_state}, judge_fabric);
}

}  // namespace gpuvet::health
