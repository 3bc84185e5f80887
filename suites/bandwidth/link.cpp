#include "suites/bandwidth/link.hpp"

#include <fmt/format.h>

#include <array>

namespace gpuvet::bandwidth {
namespace {

/// GB/s in one direction, after line coding and before packet overhead; zero if unknown.
double capacity(const PciPort& link) {
  constexpr std::array lane_gigabits{2.5 * 8 / 10,     5.0 * 8 / 10,     8.0 * 128 / 130,
                                     16.0 * 128 / 130, 32.0 * 128 / 130, 64.0 * 242 / 256};
  if (link.generation < 1 || link.generation > std::ssize(lane_gigabits)) return 0;
  return lane_gigabits.at(static_cast<std::size_t>(link.generation) - 1) * link.width / 8;
}

bool could_carry(const PciPort& link, double rate) {
  return capacity(link) > 0 && rate <= capacity(link);
}

/// For each link from the GPU up whose two ends are known, the lower of what they support.
std::vector<PciPort> supported_links(const Gpu& gpu) {
  std::vector<PciPort> links;
  for (std::size_t i = 0; i + 1 < gpu.pci_path.size(); i += 2) {
    const PciPort& lower = gpu.pci_path[i];
    const PciPort& upper = gpu.pci_path[i + 1];
    links.push_back({.bus_id = lower.bus_id,
                     .generation = std::min(lower.generation, upper.generation),
                     .width = std::min(lower.width, upper.width)});
  }
  return links;
}

bool falls_short(const PciPort& seen, const PciPort& supported) {
  return seen.generation < supported.generation || seen.width < supported.width;
}

/// With the slot hidden, a lesser link may be all that the slot offers.
std::optional<Finding> doubtful_link(const Evidence& evidence, double one_way_rate) {
  if (evidence.conditions.links.empty()) return std::nullopt;
  const PciPort& seen = evidence.conditions.links.front();
  PciPort expected = supported_link(evidence.gpu);
  const LinkExpectation site = evidence.policy.link.value_or(LinkExpectation{});
  expected.generation =
      std::min(expected.generation, site.generation.value_or(expected.generation));
  expected.width = std::min(expected.width, site.width.value_or(expected.width));
  if (!could_carry(seen, one_way_rate) || !falls_short(seen, expected)) return std::nullopt;
  return finding("link.below_gpu",
                 fmt::format("Under load the link is {}; the GPU supports {}.", link_text(seen),
                             link_text(supported_link(evidence.gpu))),
                 {"the slot's side is hidden, as in a virtual machine"});
}

}  // namespace

std::string link_text(const PciPort& link) {
  return fmt::format("Gen{} x{}", link.generation, link.width);
}

PciPort supported_link(const Gpu& gpu) {
  if (slot_is_visible(gpu)) return supported_links(gpu).front();
  return gpu.pci_path.empty() ? PciPort{} : gpu.pci_path.front();
}

std::optional<Limit> link_limit(const Evidence& evidence, int directions, double one_way_rate) {
  const PciPort own = supported_link(evidence.gpu);
  if (evidence.gpu.coherent_host_link || capacity(own) == 0) return std::nullopt;
  PciPort narrowest = own;
  for (const PciPort& link :
       slot_is_visible(evidence.gpu) ? supported_links(evidence.gpu) : evidence.conditions.links) {
    if (could_carry(link, one_way_rate) && capacity(link) < capacity(narrowest)) narrowest = link;
  }
  return Limit{.peak = directions * capacity(narrowest),
               .ceiling = directions * capacity(own),
               .basis = "PCIe " + link_text(narrowest) + (directions == 2 ? ", both ways" : "")};
}

std::optional<Finding> degraded_link(const Evidence& evidence, double one_way_rate) {
  if (!slot_is_visible(evidence.gpu)) return doubtful_link(evidence, one_way_rate);
  const std::vector<PciPort> supported = supported_links(evidence.gpu);
  const std::vector<PciPort>& seen = evidence.conditions.links;
  for (std::size_t hop = 0; hop < std::min(supported.size(), seen.size()); ++hop) {
    if (!could_carry(seen[hop], one_way_rate) || !falls_short(seen[hop], supported[hop])) continue;
    return finding("link.degraded",
                   fmt::format("Under load {} is {}; both of its ends support {}.",
                               hop == 0 ? "the GPU's link" : "the link of a switch above the GPU",
                               link_text(seen[hop]), link_text(supported[hop])),
                   {fmt::format("between {} and {}", supported[hop].bus_id,
                                evidence.gpu.pci_path[(2 * hop) + 1].bus_id)});
  }
  return std::nullopt;
}

}  // namespace gpuvet::bandwidth
