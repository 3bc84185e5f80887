#include <fmt/format.h>

#include <set>

#include "suites/catalogue.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::network {
namespace {

double capacity_now(const Rail& rail) {
  return capacity(rail.port.link.value_or(PciPort{}));
}

Findings judge_adapter_links(const Evidence& evidence, const Rails& rails) {
  if (std::ranges::none_of(rails, [](const Rail& rail) { return capacity_now(rail) > 0; }))
    return driver::unseen("The adapters' PCIe links are hidden.");
  Findings findings;
  for (const Rail& rail : rails) {
    const InfinibandPort& port = rail.port;
    if (!port.link || !port.supported_link) continue;
    const auto better = std::ranges::count_if(rails, [&](const Rail& other) {
      return other.port.model == port.model && capacity_now(other) > capacity_now(rail);
    });
    const bool is_degraded = capacity_now(rail) < capacity(*port.supported_link);
    const bool holds_back = is_up(port) && capacity_now(rail) < port.gigabits / 8.0;
    if (!is_degraded && (!holds_back || better == 0)) continue;
    Strings lines{fmt::format("{}: the adapter and its slot support {}", port.bus_id,
                              link_text(*port.supported_link)),
                  fmt::format("the PCIe link can carry {:.0f} Gb/s, and the port runs at {} Gb/s",
                              8 * capacity_now(rail), port.gigabits)};
    if (better > 0)
      lines.push_back(fmt::format("{} of the other rails have a faster PCIe link", better));
    const Finding found = about_port("network.pcie_degraded", port.name,
                                     "has a PCIe link of " + link_text(*port.link) + ".", lines);
    // A guest does not see the real slot.
    const bool is_certain = is_degraded && holds_back && !evidence.result.node.virtual_machine;
    findings.push_back(is_certain ? found
                                  : against_siblings(found, is_degraded ? better : 0, rails));
  }
  return findings;
}

std::string note_adapter_links(const Evidence& evidence) {
  std::set<std::string> links;
  for (const Rail& rail : rails_in(evidence)) {
    if (rail.port.link) links.insert(link_text(*rail.port.link));
  }
  return join({links.begin(), links.end()}, ", ");
}

/// Where nearly every GPU has a rail on its own switch, the others have lost theirs.
std::optional<Finding> gpus_without_rail(const System& system, const Rails& rails) {
  Strings lacking;
  for (const BusGpu& gpu : system.bus_gpus) {
    if (std::ranges::none_of(rails, [&](const Rail& rail) {
          return rail.port.nearest_gpu == gpu.bus_id && rail.port.nearness == Nearness::same_switch;
        }))
      lacking.push_back("the GPU at " + gpu.bus_id + " has none");
  }
  const std::size_t gpus = system.bus_gpus.size();
  // A container may have been given only some.
  if (lacking.empty() || 2 * lacking.size() >= gpus || !system.container.empty())
    return std::nullopt;
  return with_effect(
      finding("network.rail_missing",
              fmt::format("Only {} of {} GPUs have a compute rail on their PCIe switch.",
                          gpus - lacking.size(), gpus),
              lacking),
      4 * lacking.size() < gpus ? Effect::fail : Effect::warn);
}

Findings judge_affinity(const Evidence& evidence, const Rails& rails) {
  Findings findings;
  const NetworkExpectation site = network_of(evidence.policy);
  // A policy that states the rails has the last word on how many there are.
  if (site.rails.empty() && !site.count) {
    if (auto found = gpus_without_rail(evidence.result.node.system, rails))
      findings.push_back(*found);
  }
  for (const Rail& rail : rails) {
    if (rail.port.nearness != Nearness::other_socket) continue;
    findings.push_back(about_port(
        "network.far_from_gpus", rail.port.name, "is attached to a CPU socket that has no GPU.",
        {fmt::format("{}, NUMA node {}", rail.port.bus_id, rail.port.numa_node)}));
  }
  if (std::ranges::all_of(rails,
                          [](const Rail& rail) { return rail.port.nearness == Nearness::unknown; }))
    return driver::unseen(
        "The visible PCI topology does not show how near the adapters are to the GPUs.");
  return findings;
}

std::string note_affinity(const Evidence& evidence) {
  const Rails rails = rails_in(evidence);
  if (rails.empty()) return {};
  return fmt::format("{} of {} rails share a PCIe switch with a GPU",
                     std::ranges::count(rails, Nearness::same_switch,
                                        [](const Rail& rail) { return rail.port.nearness; }),
                     rails.size());
}

std::string describe_affinity(const Evidence& evidence) {
  constexpr std::array ways{"Distance unknown", "On another socket", "Through the CPU",
                            "On one PCIe switch"};
  std::map<Nearness, Strings, std::greater<>> pairs;
  for (const Rail& rail : rails_in(evidence)) {
    if (rail.gpu >= 0 && !rail.port.nearest_gpu.empty())
      pairs[rail.port.nearness].push_back(fmt::format("{} and GPU {}", rail.port.name, rail.gpu));
  }
  Strings sentences;
  for (const auto& [nearness, names] : pairs)
    sentences.push_back(
        fmt::format("{}: {}.", ways.at(static_cast<std::size_t>(nearness)), join(names, ", ")));
  return join(sentences, " ");
}

}  // namespace

Descriptor pcie() {
  return of_rails({.purpose = "Each rail's adapter has its full PCIe link.",
                   .method = "Compares the link with what the adapter and its slot support, with "
                             "the port's rate, and with the other rails' links.",
                   .note = note_adapter_links},
                  judge_adapter_links);
}

Descriptor affinity() {
  return of_rails(
      {.purpose = "Each rail's adapter is near a GPU, and no GPU is missing its adapter.",
       .method = "Finds each adapter's nearest GPU by the PCIe bridges that they share, "
                 "and then by their NUMA nodes.",
       .note = note_affinity,
       .describe = describe_affinity},
      judge_affinity);
}

}  // namespace gpuvet::network
