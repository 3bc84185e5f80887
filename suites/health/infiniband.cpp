#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::health {
namespace {

using Ports = std::vector<InfinibandPort>;

/// Ports that are left without a cable are so by a pattern: all of a model, or each card's second.
bool should_be_up(const InfinibandPort& port, const Ports& ports) {
  int up = 0;
  int down = 0;
  for (const InfinibandPort& other : ports) {
    if (other.model == port.model && other.ethernet == port.ethernet &&
        place_on_card(other) == place_on_card(port))
      ++(is_up(other) ? up : down);
  }
  if (port.ethernet) return up > down;
  return port.physical_state != "Disabled" || up > 0 || std::ranges::none_of(ports, is_up);
}

std::string slowness(const InfinibandPort& port, const Ports& ports) {
  int best = 0;
  for (const InfinibandPort& other : ports) {
    if (other.model == port.model && is_up(other) && !other.ethernet)
      best = std::max(best, other.gigabits);
  }
  // A link that trains badly falls back to one lane, or to the first generation's rate.
  constexpr int fallback_gigabits = 10;
  if (port.gigabits == 0 ||
      (port.gigabits >= best && port.lanes != 1 && port.gigabits > fallback_gigabits))
    return {};
  return fmt::format("{} runs at {} Gb/s, {}X; the fastest port of that model here runs at {} Gb/s",
                     port.name, port.gigabits, port.lanes, best);
}

Findings assess_infiniband(const Evidence& evidence) {
  const Ports& ports = evidence.result.node.system.infiniband;
  Findings findings;
  const auto report = [&](const char* code, const char* summary,
                          const std::function<std::string(const InfinibandPort&)>& line_for) {
    Strings lines;
    for (const InfinibandPort& port : ports) {
      if (std::string line = line_for(port); !line.empty()) lines.push_back(std::move(line));
    }
    if (!lines.empty()) findings.push_back(finding(code, summary, lines));
  };
  report("health.infiniband_down", "An InfiniBand or RoCE port is down.",
         [&](const InfinibandPort& port) {
           return is_up(port) || !should_be_up(port, ports)
                      ? ""
                      : fmt::format("{} is {}, {}", port.name, port.state, port.physical_state);
         });
  report("health.infiniband_slow", "An InfiniBand port is slow.", [&](const InfinibandPort& port) {
    return is_up(port) && !port.ethernet ? slowness(port, ports) : "";
  });
  report("health.infiniband_errors", "An InfiniBand link keeps going down, or has many errors.",
         [](const InfinibandPort& port) {
           return is_up(port) && !port.ethernet && network::is_unstable(port)
                      ? port.name + ": " + network::counters_text(port.errors)
                      : "";
         });
  if (findings.empty() && std::ranges::none_of(ports, [](const InfinibandPort& port) {
        return !port.ethernet || is_up(port);
      }))
    return not_applicable("There is no InfiniBand port.");
  return findings;
}

}  // namespace

Descriptor infiniband() {
  return {.purpose = "The InfiniBand ports are up, stable and at their full rate.",
          .method =
              "Reads each port's state, rate and error counters in sysfs, and compares it with the "
              "other ports of that model. A RoCE port must be up if most of those are.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_infiniband};
}

}  // namespace gpuvet::health
