#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

/// NVLink, its fabric, and InfiniBand.
namespace gpuvet::health {
namespace {

using enum Reading;

std::int64_t most_links_among_like(const Evidence& evidence) {
  std::int64_t most = 0;
  for (const Gpu& other : evidence.result.gpus) {
    if (other.name == evidence.gpu.name)
      most = std::max(most, Readings(other).most(nvlinks_active));
  }
  return most;
}

Findings judge_nvlink(const Evidence& evidence, const Readings& values) {
  const std::int64_t active = values.least(nvlinks_active);
  const std::int64_t best = most_links_among_like(evidence);
  const bool switched = values.most(nvlinks_to_switches) > 0 ||
                        evidence.result.node.system.fabric_manager.switches > 0;
  if (evidence.gpu.mig) return not_applicable("MIG turns NVLink off.");
  if (values.most(nvlinks_active) == 0 && !switched)
    return not_applicable("The card has no NVLink bridge.");
  const Strings lines{identity(evidence.gpu),
                      fmt::format("{} of its {} links are up; the best of its model here has {}",
                                  active, values.most(nvlinks), best)};
  const Finding down = finding("health.nvlink_down", "Some of the GPU's NVLinks are down.", lines);
  if (values.growth(nvlinks_active) < 0 || (switched && active < best)) return {down};
  // Some models leave links unused, and a pair of cards may have fewer bridges than another.
  if (active < (switched ? values.most(nvlinks) : best)) return {with_effect(down, Effect::warn)};
  if (values.growth(nvlink_recoveries) <= 0) return {};
  return {finding(
      "health.nvlink_errors",
      fmt::format("NVLinks had to recover {} during the run.",
                  count_text(static_cast<std::size_t>(values.growth(nvlink_recoveries)), "time")),
      lines)};
}

Findings judge_fabric(const Evidence& evidence, const Readings& values) {
  constexpr std::int64_t completed = 3;
  if (values.least(fabric_state) < completed || values.most(fabric_failed) > 0) {
    const Finding absent =
        finding("driver.fabric_not_ready", "The GPU has not joined the NVLink fabric.",
                {values.least(fabric_state) < completed ? "its registration has not completed"
                                                        : "its registration failed"});
    return {driver::cuda_works(evidence.result) ? with_effect(absent, Effect::warn)
                                                : after_root_cause(absent, evidence.result)};
  }
  if (values.most(fabric_degraded) == 0) return {};
  return {finding("health.nvlink_down", "The GPU's fabric runs at reduced bandwidth.",
                  {identity(evidence.gpu)})};
}

Findings assess_infiniband(const Evidence& evidence) {
  const auto& ports = evidence.result.node.system.infiniband;
  if (ports.empty()) return not_applicable("There is no InfiniBand port.");
  Strings down;
  Strings slow;
  for (const InfinibandPort& port : ports) {
    // Someone has turned it off, as unused.
    if (port.physical_state == "Disabled" &&
        std::ranges::count(ports, "ACTIVE", &InfinibandPort::state) > 0)
      continue;
    if (port.state != "ACTIVE") {
      down.push_back(fmt::format("{} is {}, {}", port.name, port.state, port.physical_state));
      continue;
    }
    int best = 0;
    for (const InfinibandPort& other : ports) {
      if (other.model == port.model && other.state == "ACTIVE")
        best = std::max(best, other.gigabits);
    }
    // A link that trains badly falls back to one lane, or to the first generation's rate.
    constexpr int fallback_gigabits = 10;
    if (port.gigabits > 0 &&
        (port.gigabits < best || port.lanes == 1 || port.gigabits <= fallback_gigabits)) {
      slow.push_back(fmt::format("{} runs at {} Gb/s, {}X; the best of its model here at {}",
                                 port.name, port.gigabits, port.lanes, best));
    }
  }
  Findings findings;
  if (!down.empty())
    findings.push_back(finding("health.infiniband_down", "An InfiniBand port is down.", down));
  if (!slow.empty())
    findings.push_back(finding("health.infiniband_slow", "An InfiniBand port is slow.", slow));
  return findings;
}

}  // namespace

Descriptor nvlink() {
  return of_readings(
      {.purpose = "The GPU's NVLinks are up, and stay up.",
       .method = "Counts the active links, and holds them against the GPU's own number and against "
                 "the other GPUs of its model. A card with no bridge is no fault.",
       .note =
           [](const Evidence& seen) {
             const auto active = Readings(seen.gpu).least(nvlinks_active);
             return active == 0 ? "" : fmt::format("{} up", active);
           }},
      {nvlinks_active}, judge_nvlink);
}

Descriptor fabric() {
  return of_readings({.purpose = "The GPU has joined its NVLink fabric, at full bandwidth.",
                      .method = "Reads NVML's fabric state, which GPUs have from Hopper on."},
                     {fabric_state}, judge_fabric);
}

Descriptor infiniband() {
  return {.purpose = "The InfiniBand ports are up, at their full rate.",
          .method =
              "Reads each port's state and rate in sysfs, and holds the rate against the other "
              "ports of its model.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_infiniband};
}

}  // namespace gpuvet::health
