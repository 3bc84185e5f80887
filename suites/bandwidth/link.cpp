#include "suites/bandwidth/link.hpp"

#include <fmt/format.h>

#include "harness/model/policy/known_model.hpp"

namespace gpuvet::bandwidth {
namespace {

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

/// No more than the site says that its machines have.
PciPort by_design(PciPort link, const Policy& policy) {
  const LinkExpectation site = policy.link.value_or(LinkExpectation{});
  link.generation = std::min(link.generation, site.generation.value_or(link.generation));
  link.width = std::min(link.width, site.width.value_or(link.width));
  return link;
}

std::optional<Limit> c2c_limit(const Evidence& evidence) {
  // A Grace CPU's, which a GB300 has to itself in a workstation and shares in a rack.
  constexpr double whole_gb_s = 450;
  const KnownModel model(evidence.gpu, evidence.policy);
  const Health health = evidence.gpu.health.value_or(Health{});
  const auto links = static_cast<double>(health[Reading::c2c_links].value_or(0));
  const double each = static_cast<double>(health[Reading::c2c_link_mb_s].value_or(0)) / 1e3;
  const bool is_read = links * each > 0 && !model.is_corrected(&GpuModel::c2c_gb_s);
  const double peak = is_read ? links * each : model[&GpuModel::c2c_gb_s];
  if (!(peak > 0)) return std::nullopt;
  return Limit{.peak = peak,
               .ceiling = std::max(peak, whole_gb_s),
               .basis = is_read ? fmt::format("{:g} C2C links x {:.1f} GB/s", links, each) : "C2C",
               .link = "c2c"};
}

/// With the slot hidden, a lesser link may be all that the slot offers.
std::optional<Finding> doubtful_link(const Evidence& evidence, double one_way_rate) {
  if (evidence.conditions.links.empty()) return std::nullopt;
  const PciPort& seen = evidence.conditions.links.front();
  const PciPort expected = by_design(supported_link(evidence.gpu), evidence.policy);
  if (!could_carry(seen, one_way_rate) || !falls_short(seen, expected)) return std::nullopt;
  return finding("link.below_gpu",
                 fmt::format("Under load the link is {}; the GPU supports {}.", link_text(seen),
                             link_text(supported_link(evidence.gpu))),
                 {"the slot's end of the link is not visible, as in a virtual machine"});
}

}  // namespace

PciPort supported_link(const Gpu& gpu) {
  if (slot_is_visible(gpu)) return supported_links(gpu).front();
  return gpu.pci_path.empty() ? PciPort{} : gpu.pci_path.front();
}

std::optional<Limit> link_limit(const Evidence& evidence, int directions, double one_way_rate) {
  const Gpu& gpu = evidence.gpu;
  const HostLink kind = host_link_of(gpu, evidence.policy);
  const PciPort own = supported_link(gpu);
  std::optional<Limit> limit = kind == HostLink::c2c ? c2c_limit(evidence) : std::nullopt;
  if (kind == HostLink::pcie && capacity(own) > 0) {
    std::vector<PciPort> links =
        slot_is_visible(gpu) ? supported_links(gpu) : evidence.conditions.links;
    if (gpu.uplink) links.push_back(*gpu.uplink);
    links.push_back(by_design(own, evidence.policy));
    PciPort narrowest = own;
    for (const PciPort& link : links) {
      if (could_carry(link, one_way_rate) && capacity(link) < capacity(narrowest)) narrowest = link;
    }
    limit = {.peak = capacity(narrowest),
             .ceiling = capacity(own),
             .basis = "PCIe " + link_text(narrowest),
             .link = "pcie"};
  }
  if (limit && directions == 2) return in_both_directions(*limit);
  return limit;
}

double own_link_gb_s(const Gpu& gpu) {
  return capacity(supported_link(gpu));
}

std::optional<Finding> degraded_link(const Evidence& evidence, double one_way_rate) {
  if (host_link_of(evidence.gpu, evidence.policy) != HostLink::pcie) return std::nullopt;
  if (!slot_is_visible(evidence.gpu)) return doubtful_link(evidence, one_way_rate);
  const std::vector<PciPort> supported = supported_links(evidence.gpu);
  const std::vector<PciPort>& seen = evidence.conditions.links;
  for (std::size_t hop = 0; hop < std::min(supported.size(), seen.size()); ++hop) {
    if (!could_carry(seen[hop], one_way_rate) ||
        !falls_short(seen[hop], by_design(supported[hop], evidence.policy)))
      continue;
    return finding(
        "link.degraded",
        fmt::format("Under load {} is {}; both of its ends support {}.",
                    hop == 0 ? "the GPU's link" : "the link of a PCIe switch upstream of the GPU",
                    link_text(seen[hop]), link_text(supported[hop])),
        {fmt::format("between {} and {}", supported[hop].bus_id,
                     evidence.gpu.pci_path[(2 * hop) + 1].bus_id)});
  }
  return std::nullopt;
}

}  // namespace gpuvet::bandwidth
