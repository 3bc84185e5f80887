#include <fmt/format.h>

#include "harness/model/policy/known_model.hpp"
#include "suites/catalogue.hpp"
#include "suites/health/pcie_errors.hpp"
#include "suites/health/rules.hpp"

namespace gpuvet::health {
namespace {

/// With the slot hidden, the other GPUs of its model show what the slots offer.
std::optional<Finding> narrower_than_siblings(const Evidence& evidence) {
  const Gpu& gpu = evidence.gpu;
  const std::int64_t own = Readings(gpu).most(Reading::pcie_width);
  if (own == 0 || gpu.pci_path.size() != 1 || own >= gpu.pci_path.front().width ||
      evidence.policy.link)
    return std::nullopt;
  std::int64_t best = 0;
  for (const Gpu& other : evidence.result.gpus) {
    if (other.name == gpu.name) best = std::max(best, Readings(other).most(Reading::pcie_width));
  }
  if (own < best) {
    return with_effect(
        finding("link.degraded",
                fmt::format("The PCIe link has {} lanes, but the other GPUs of that model have {}.",
                            own, best),
                {identity(gpu)}),
        Effect::warn);
  }
  return with_effect(
      finding("link.below_gpu", fmt::format("The PCIe link has {} lanes; the GPU supports {}.", own,
                                            gpu.pci_path.front().width)),
      Effect::info);
}

/// The generation drops at idle, so it is left alone. A few GPUs drop lanes too, so this warns.
void judge_width(Findings& findings, const Evidence& evidence, std::vector<int> widths) {
  if (host_link_of(evidence.gpu, evidence.policy) != HostLink::pcie) return;
  const int wanted = evidence.policy.link.value_or(LinkExpectation{}).width.value_or(0);
  const std::vector<PciPort>& path = evidence.gpu.pci_path;
  if (const auto own = Readings(evidence.gpu).most(Reading::pcie_width); own > 0) {
    widths.resize(std::max<std::size_t>(1, widths.size()));
    widths.front() = static_cast<int>(own);
  }
  for (std::size_t hop = 0; hop < widths.size() && (2 * hop) + 1 < path.size(); ++hop) {
    const int supported = std::min(path[2 * hop].width, path[(2 * hop) + 1].width);
    if (widths[hop] == 0 || widths[hop] >= supported || widths[hop] == wanted) continue;
    findings.push_back(with_effect(
        finding("link.degraded",
                fmt::format("The PCIe link upstream of {} has {} lanes; both ends support {}.",
                            path[2 * hop].bus_id, widths[hop], supported),
                {"`gpuvet run --only bandwidth.pcie_link` reads it under load"}),
        Effect::warn));
    return;
  }
  if (auto narrow = narrower_than_siblings(evidence)) findings.push_back(std::move(*narrow));
  if (!widths.empty() && widths.front() > 0 && widths.front() < wanted) {
    findings.push_back(finding(
        "link.below_policy",
        fmt::format("The PCIe link has {} lanes; the policy expects {}.", widths.front(), wanted)));
  }
}

Findings assess_pcie(const Evidence& evidence) {
  const BusGpu bus = on_bus(evidence);
  const Readings values(evidence.gpu);
  Findings findings = pcie_errors(evidence);
  // A run reads the link under load instead.
  if (!evidence.result.run.command.empty()) judge_width(findings, evidence, bus.link_widths);
  add_unreadable(findings, evidence, {Reading::pcie_replays});
  const bool has_counters = values.has(Reading::pcie_replays) || !bus.pcie_errors.empty();
  return has_counters || !findings.empty() ? findings
                                           : not_applicable("No PCIe error counter can be read.");
}

Findings assess_peer_paths(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  const System& system = node.system;
  if (node.virtual_machine)
    return not_applicable(
        "A virtual machine needs ACS and the IOMMU, and cannot see their settings.");
  if (std::ssize(system.bus_gpus) +
              std::ranges::count(system.infiniband, false, &InfinibandPort::ethernet) <
          2 ||
      system.bus_gpus.empty()) {
    return not_applicable("There is no second GPU or InfiniBand adapter for peer-to-peer traffic.");
  }
  if (std::ranges::any_of(evidence.result.gpus, [&](const Gpu& gpu) {
        return host_link_of(gpu, evidence.policy) != HostLink::pcie;
      }))
    return not_applicable("Grace has its own rules, which `rdma_topo check` verifies.");
  Strings redirected;
  Strings translated;
  bool hidden = false;
  for (const BusGpu& gpu : system.bus_gpus) {
    if (gpu.driver.value_or("nvidia") != "nvidia") continue;
    hidden = hidden || !gpu.acs_redirects;
    for (const std::string& port : gpu.acs_redirects.value_or(Strings{}))
      redirected.push_back(fmt::format("the port {}, upstream of {}", port, gpu.bus_id));
    if (gpu.iommu.starts_with("DMA"))
      translated.push_back(
          fmt::format("{} is in an IOMMU group of type {}", gpu.bus_id, gpu.iommu));
  }
  Findings findings;
  if (!redirected.empty())
    findings.push_back(
        finding("health.acs_on",
                "PCIe ACS is on, and redirects peer-to-peer traffic through the root complex.",
                redirected));
  if (!translated.empty()) {
    findings.push_back(
        finding("health.iommu_on", "The IOMMU translates the GPUs' addresses.", translated));
  }
  return hidden && findings.empty()
             ? driver::unseen("The PCIe ACS settings are unknown: only root can read them.")
             : findings;
}

}  // namespace

Descriptor pcie() {
  return {.purpose = "The GPU's PCIe path is free of errors.",
          .method =
              "Reads NVML's replay counter, and the AER counters of the GPU and each upstream "
              "port, before and after the run. Without a run, it also compares each link's width "
              "with what both ends support.",
          .level = Level::quick,
          .always_counts = true,
          .imports = {Content::nvidia_smi, Content::bug_report},
          .assess = assess_pcie};
}

Descriptor peer_paths() {
  return {.purpose = "Neither PCIe ACS nor the IOMMU interferes with peer-to-peer traffic.",
          .method =
              "On bare metal with several GPUs or an InfiniBand adapter, reads the ACS bits of "
              "each switch port upstream of a GPU, and the type of each GPU's IOMMU group.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .imports = {Content::bug_report},
          .assess = assess_peer_paths};
}

}  // namespace gpuvet::health
