#include <fmt/format.h>

#include <cmath>

#include "harness/model/check/clock_causes.hpp"
#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

/// What holds the GPU's clocks down.
namespace gpuvet::health {
namespace {

using enum Reading;

Findings judge_clock_events(const Evidence& evidence, const Readings& /*values*/) {
  std::int64_t mask = 0;
  for (const auto& health : {evidence.gpu.health, evidence.gpu.health_after}) {
    mask |= health.value_or(Health{})[Reading::clock_events].value_or(0);
  }
  auto found = slowdown_for(mask, {fmt::format("NVML's mask of clock events is {:#x}", mask)});
  if (!found) return {};
  // These halve the clocks at the least, and are there with no load from gpuvet.
  const bool crippling = (mask & (clock_event::power_brake | clock_event::hardware_thermal)) != 0;
  return {crippling ? with_effect(*found, Effect::fail) : *found};
}

Findings judge_power_limit(const Evidence& evidence) {
  const Gpu& gpu = evidence.gpu;
  if (gpu.rated_power_w == 0 || gpu.power_limit_w == 0)
    return not_applicable("The GPU does not report this.");
  if (gpu.power_limit_w >= gpu.rated_power_w) return {};
  return {with_effect(lowered_power_limit(gpu, {}), Effect::warn)};
}

/// Before the run, after it, and under any of its loads.
std::int64_t hottest_c(const Evidence& evidence, const Readings& values) {
  auto hottest = static_cast<double>(values.most(temperature_c));
  for (const Record& record : evidence.result.checks) {
    if (record.gpus == evidence.record.gpus && record.conditions &&
        record.conditions->temperature_c)
      hottest = std::max(hottest, record.conditions->temperature_c->max);
  }
  return std::llround(std::min(hottest, 1e3));
}

Findings judge_temperature(const Evidence& evidence, const Readings& values) {
  Findings findings =
      over_limit(evidence, hottest_c(evidence, values), limits_of(evidence).temperature_c, "C");
  Strings lines;
  const auto against = [&](const char* part, Reading now, Reading limit) {
    if (values.most(limit) > 0 && values.most(now) >= values.most(limit)) {
      lines.push_back(fmt::format("{} is at {} C; its limit is {} C", part, values.most(now),
                                  values.most(limit)));
    }
  };
  against("the GPU", temperature_c, max_temperature_c);
  against("the memory", memory_temperature_c, max_memory_temperature_c);
  if (values.has(temperature_margin_c) && values.least(temperature_margin_c) <= 0) {
    lines.push_back(fmt::format("at {} C, the margin to the limit is {} C",
                                values.most(temperature_c), values.least(temperature_margin_c)));
  }
  if (!lines.empty())
    findings.push_back(
        finding("clock.thermal", "The GPU is throttled because it is too hot.", lines));
  return findings;
}

}  // namespace

Descriptor clock_events() {
  return of_readings(
      {.purpose = "No power brake, overheating or hardware slowdown is holding the clocks down.",
       .method = "Reads NVML's clock events; one counts if it lasts 90 ms. The software power cap "
                 "is normal under load."},
      {Reading::clock_events}, judge_clock_events);
}

Descriptor power_limit() {
  return {.purpose = "The power limit is not below the GPU's default.",
          .method = "Compares the enforced limit with the default one.",
          .level = Level::quick,
          .imports = {Content::nvidia_smi},
          .requirements = {.nvml = true},
          .assess = judge_power_limit,
          .note = [](const Evidence& seen) {
            return seen.gpu.power_limit_w == 0 ? "" : fmt::format("{} W", seen.gpu.power_limit_w);
          }};
}

Descriptor temperature() {
  return of_readings(
      {.purpose = "The GPU and its memory are below their temperature limits.",
       .method =
           "Compares each with the GPU's own maximum, or reads the margin that newer GPUs report.",
       .note =
           [](const Evidence& seen) {
             const Readings values(seen.gpu);
             return values.has(temperature_c) ? fmt::format("{} C", values.most(temperature_c))
                                              : "";
           }},
      {temperature_c, memory_temperature_c, temperature_margin_c}, judge_temperature);
}

}  // namespace gpuvet::health
