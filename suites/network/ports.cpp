#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "suites/catalogue.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::network {
namespace {

/// A warning says no more than health.infiniband does of the same port.
Finding unless_health_has_it(Finding found) {
  if (effect_of(found) < Effect::fail) found.caused_by = "health.infiniband";
  return found;
}

Findings missing_rails(const Evidence& evidence, const Rails& rails) {
  const NetworkExpectation site = network_of(evidence.policy);
  Strings lines;
  for (const std::string& glob : site.rails) {
    if (std::ranges::none_of(rails, [&](const Rail& rail) { return names_port(glob, rail.port); }))
      lines.push_back(fmt::format(R"(no port is named "{}")", glob));
  }
  const int count = site.count.value_or(site.gigabits || site.gpudirect == true ? 1 : 0);
  if (std::ssize(rails) < count) lines.push_back(fmt::format("the policy expects {}", count));
  if (lines.empty()) return {};
  const System& system = evidence.result.node.system;
  Finding found = finding("network.rail_missing",
                          fmt::format("The node has {}, fewer than expected.",
                                      count_text(rails.size(), "compute rail")),
                          lines);
  if (system.container.empty() && system.bus_visible) return {found};
  // A container may have been given only some.
  found.fix = "Give the container all RDMA devices, or run on the host.";
  found.action.clear();
  return {with_effect(found, Effect::skip)};
}

Finding down(const InfinibandPort& port, const Rails& rails, const NetworkExpectation& site) {
  const auto up = std::ranges::count_if(rails, is_up, &Rail::port);
  Finding found = about_port(
      port_down_code, port.name, fmt::format("is {}, {}.", port.state, port.physical_state),
      {fmt::format("{} of {} are up", up, count_text(rails.size(), "compute rail"))});
  if (!site.rails.empty() || up < site.count.value_or(site.gigabits ? 1 : 0)) return found;
  // The policy's count is met, so this one may be a spare.
  return unless_health_has_it(against_siblings(found, site.count ? 0 : up, rails));
}

std::optional<Finding> slow(const InfinibandPort& port, const Rails& rails,
                            const NetworkExpectation& site) {
  const auto says = [&](const std::string& expected) {
    return about_port("network.port_slow", port.name,
                      fmt::format("runs at {} Gb/s, {}X.", port.gigabits, port.lanes), {expected});
  };
  if (port.gigabits < site.gigabits.value_or(0))
    return says(fmt::format("the policy expects {} Gb/s", site.gigabits.value_or(0)));
  if (site.gigabits) return std::nullopt;
  int best = 0;
  std::ptrdiff_t better = 0;
  for (const Rail& other : rails) {
    if (!is_up(other.port) || other.port.model != port.model ||
        other.port.gigabits <= port.gigabits)
      continue;
    best = std::max(best, other.port.gigabits);
    ++better;
  }
  if (better == 0) return std::nullopt;
  const Finding found =
      against_siblings(says(fmt::format("{} of the {} rails are faster, at up to {} Gb/s", better,
                                        rails.size(), best)),
                       better, rails);
  return port.ethernet ? found : unless_health_has_it(found);
}

Findings judge_ports(const Evidence& evidence, const Rails& rails) {
  const NetworkExpectation site = network_of(evidence.policy);
  Findings findings;
  for (const Rail& rail : rails) {
    if (!is_up(rail.port)) {
      findings.push_back(down(rail.port, rails, site));
    } else if (auto found = slow(rail.port, rails, site)) {
      findings.push_back(std::move(*found));
    }
  }
  return findings;
}

std::string note_ports(const Evidence& evidence) {
  const Rails rails = rails_in(evidence);
  if (rails.empty()) return {};
  int gigabits = 0;
  for (const Rail& rail : rails)
    gigabits = std::max(gigabits, is_up(rail.port) ? rail.port.gigabits : 0);
  std::string note = fmt::format("{} at {} Gb/s", count_text(rails.size(), "rail"), gigabits);
  std::map<PortRole, int> counts;
  for (const InfinibandPort& port : evidence.result.node.system.infiniband)
    ++counts[role_of(port, rails)];
  counts.erase(PortRole::rail);
  for (const auto& [role, count] : counts) note += fmt::format(", {} {}", count, name_of(role));
  return note;
}

std::string describe_ports(const Evidence& evidence) {
  const Rails rails = rails_in(evidence);
  std::map<PortRole, Strings> ports;
  for (const Rail& rail : rails) ports[PortRole::rail].push_back(rail.port.name);
  for (const InfinibandPort& port : evidence.result.node.system.infiniband) {
    if (const PortRole role = role_of(port, rails); role != PortRole::rail)
      ports[role].push_back(port.name);
  }
  constexpr std::array titles{"Compute rails", "Storage", "Management", "Not in use"};
  Strings sentences;
  for (const auto& [role, names] : ports)
    sentences.push_back(
        fmt::format("{}: {}.", titles.at(static_cast<std::size_t>(role)), join(names, ", ")));
  return join(sentences, " ");
}

Findings judge_errors(const Evidence& /*evidence*/, const Rails& rails) {
  Findings findings;
  for (const Rail& rail : rails) {
    const InfinibandPort& port = rail.port;
    const Counters risen = growth(port.errors, port.errors_after.value_or(Counters{}));
    if (risen.contains("link_downed") || risen.contains("carrier_down_count")) {
      findings.push_back(
          with_effect(about_port("network.link_errors", port.name, "lost its link during the run.",
                                 {counters_text(risen)}),
                      Effect::fail));
    } else if (!risen.empty()) {
      findings.push_back(about_port("network.link_errors", port.name, "had errors during the run.",
                                    {counters_text(risen)}));
    } else if (is_up(port) && is_unstable(port)) {
      const Finding found =
          about_port("network.link_errors", port.name, "keeps losing its link, or has many errors.",
                     {"since the boot: " + counters_text(port.errors)});
      findings.push_back(port.ethernet ? found : unless_health_has_it(found));
    }
  }
  return findings;
}

}  // namespace

Descriptor ports() {
  Descriptor check = of_rails(
      {.purpose = "Every compute rail is present, up and at its full rate.",
       .method = "Separates the compute rails from the storage and management ports, and compares "
                 "each one's state, rate and width with the policy, or else with the other rails.",
       .note = note_ports,
       .describe = describe_ports},
      judge_ports);
  check.assess = [of_present = check.assess](const Evidence& evidence) {
    Findings findings = missing_rails(evidence, rails_in(evidence));
    for (Finding& each : of_present(evidence)) {
      if (findings.empty() || effect_of(each) > Effect::not_applicable)
        findings.push_back(std::move(each));
    }
    return findings;
  };
  return check;
}

Descriptor errors() {
  return of_rails({.purpose = "No rail's link flaps or collects errors.",
                   .method = "Reads the link's counters since the boot, and again after a run.",
                   .always_counts = true},
                  judge_errors);
}

}  // namespace gpuvet::network
