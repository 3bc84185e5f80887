#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/host/rules.hpp"

namespace gpuvet::host {
namespace {

/// A busy CPU touches its limit for milliseconds now and then.
std::optional<Finding> throttling(const Node& node, const Host& host) {
  constexpr std::int64_t few_events = 10;
  constexpr std::int64_t short_ms = 1000;
  Throttling seen = host.throttling.value_or(Throttling{});
  Strings lines = driver::log_lines(node, {EventKind::cpu_throttled});
  if (seen.events > 0) {
    lines.push_back(fmt::format(
        "{} times since the boot{}", seen.events,
        seen.milliseconds ? fmt::format(", for {} ms in all", *seen.milliseconds) : ""));
  }
  if (lines.empty()) return std::nullopt;
  for (const LogEvent& event : node.system.log.events) {
    if (event.kind == EventKind::cpu_throttled)
      seen.events = std::max(seen.events, static_cast<std::int64_t>(event.count));
  }
  const bool matters =
      seen.milliseconds > 0 ? seen.milliseconds >= short_ms : seen.events >= few_events;
  return with_effect(
      finding("host.cpu_throttled", "A CPU has been throttled because it was too hot.", lines),
      matters ? Effect::warn : Effect::info);
}

std::optional<Finding> held_back(const CpuSettings& cpus) {
  const std::string which = count_text(static_cast<std::size_t>(std::max(0, cpus.cpus)), "CPU");
  constexpr double low_share = 0.6;
  if (cpus.allowed_mhz > 0 && cpus.allowed_mhz < low_share * cpus.max_mhz) {
    return finding(
        "host.cpu_slow", "CPUs are capped far below their maximum clock.",
        {fmt::format("{} limited to {} of {} MHz", which, cpus.allowed_mhz, cpus.max_mhz)});
  }
  if (cpus.governor != "powersave") return std::nullopt;
  const Strings lines{trim(which + " " + (cpus.driver.empty() ? "" : "under " + cpus.driver))};
  // Under these two the CPU chooses its own clock, and that name is their default.
  if (cpus.driver == "intel_pstate" || cpus.driver == "amd-pstate-epp") {
    return with_effect(
        finding("host.cpu_slow",
                "The CPU governor is powersave, so an idle CPU is slow to start a kernel.", lines),
        Effect::info);
  }
  return finding("host.cpu_slow",
                 "The CPU governor is powersave, which holds CPUs at their lowest clock.", lines);
}

Findings judge_cpu(const Node& node, const Host& host) {
  Findings findings;
  if (auto found = throttling(node, host)) findings.push_back(std::move(*found));
  for (const CpuSettings& cpus : host.cpu_settings) {
    if (auto found = held_back(cpus)) findings.push_back(std::move(*found));
  }
  if (!findings.empty() || host.throttling || !host.cpu_settings.empty()) return findings;
  return driver::unseen("The hypervisor or the firmware sets the CPUs' clocks.");
}

}  // namespace

Descriptor cpu() {
  return of_host({.purpose = "The CPUs are neither throttled nor held at a low clock.",
                  .method = "Reads each CPU's governor, clock limit and count of thermal events, "
                            "and the kernel log.",
                  .imports = {Content::kernel_log, Content::bug_report}},
                 judge_cpu);
}

}  // namespace gpuvet::host
