#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/host/rules.hpp"

namespace gpuvet::host {
namespace {

using driver::operator+;

/// mcelog's threshold for a DIMM is 10 in 24 hours.
bool is_many(std::int64_t count, const Node& node) {
  constexpr double most_a_day = 10;
  constexpr double day_seconds = 86'400;
  const auto uptime =
      static_cast<double>(node.system.log.span.value_or(LogSpan{}).to_seconds.value_or(0));
  return static_cast<double>(count) > most_a_day * std::max(1.0, uptime / day_seconds);
}

/// The errors of one gravity. sysfs and the log count the same ones.
struct Tally {
  std::int64_t most = 0;
  Strings dimms;
  Strings lines;

  void add(const std::string& part, std::int64_t count, std::string line) {
    most = std::max(most, count);
    if (part.starts_with("DIMM") && std::ranges::count(dimms, part) == 0) dimms.push_back(part);
    lines.push_back(std::move(line));
  }

  [[nodiscard]] std::string place() const {
    return dimms.empty() ? "an unidentified DIMM" : some_of(dimms, 3);
  }
};

Tally tally(const Node& node, const Host& host, EventKind kind) {
  const bool is_corrected = kind == EventKind::memory_corrected;
  Tally found;
  for (const MemoryErrors& each : host.memory_errors_after.value_or(
           host.memory_errors.value_or(std::vector<MemoryErrors>{}))) {
    if (const auto count = is_corrected ? each.corrected : each.uncorrected; count > 0)
      found.add(each.part, count,
                fmt::format("EDAC counts {} on {} since the boot", count, each.part));
  }
  for (const LogEvent& event : node.system.log.events) {
    if (event.kind == kind)
      found.add(event.part, static_cast<std::int64_t>(event.count), driver::log_line(event));
  }
  return found;
}

std::optional<Finding> machine_checks(const Node& node) {
  const Strings lines = driver::log_lines(node, {EventKind::machine_check});
  if (lines.empty()) return std::nullopt;
  const bool is_grave = std::ranges::any_of(node.system.log.events, [&](const LogEvent& event) {
    return event.kind == EventKind::machine_check &&
           (event.code != 0 || is_many(static_cast<std::int64_t>(event.count), node));
  });
  return with_effect(finding("host.machine_check", "The CPU has reported hardware errors.", lines),
                     is_grave ? Effect::warn : Effect::info);
}

Findings judge_memory_errors(const Node& node, const Host& host) {
  Strings retired;
  if (host.retired_bytes > 0)
    retired.push_back("the kernel has taken " + bytes_text(host.retired_bytes) + " out of use");
  if (const Tally found = tally(node, host, EventKind::memory_uncorrected); !found.lines.empty())
    return {finding("host.memory_uncorrected",
                    fmt::format("Host memory has had an uncorrected error, on {}.", found.place()),
                    found.lines + retired)};
  Findings findings;
  if (const Tally found = tally(node, host, EventKind::memory_corrected);
      !found.lines.empty() || !retired.empty()) {
    const Finding corrected =
        finding("host.memory_corrected",
                fmt::format("Host memory has had corrected errors, on {}.", found.place()),
                found.lines + retired);
    // Each of them is a machine check too.
    if (is_many(found.most, node) || !retired.empty()) return {corrected};
    findings.push_back(with_effect(corrected, Effect::info));
  }
  if (auto found = machine_checks(node)) findings.push_back(std::move(*found));
  if (host.memory_errors || !findings.empty()) return findings;
  return driver::unseen(node.virtual_machine
                            ? "A virtual machine cannot see the host's memory error counters."
                            : "No EDAC driver is loaded, so host memory errors cannot be read.");
}

}  // namespace

Descriptor memory_errors() {
  return of_host({.purpose = "The host's memory and CPUs have had no significant errors.",
                  .method = "Reads EDAC's counts for each DIMM, and EDAC's messages and machine "
                            "checks in the kernel log.",
                  .always_counts = true,
                  .imports = {Content::kernel_log, Content::bug_report}},
                 judge_memory_errors);
}

}  // namespace gpuvet::host
