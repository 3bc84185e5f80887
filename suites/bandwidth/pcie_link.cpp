#include <fmt/format.h>

#include "suites/bandwidth/link.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::bandwidth {
namespace {

PciPort measured_link(const Evidence& evidence) {
  return evidence.conditions.links.empty() ? PciPort{} : evidence.conditions.links.front();
}

Findings assess_link(const Evidence& evidence) {
  const PciPort seen = measured_link(evidence);
  const auto degraded = degraded_link(evidence, metric_value(evidence.record, "load"));
  if (degraded && effect_of(*degraded) == Effect::fail) return {*degraded};
  const LinkExpectation site = evidence.policy.link.value_or(LinkExpectation{});
  const PciPort wanted{.generation = site.generation.value_or(seen.generation),
                       .width = site.width.value_or(seen.width)};
  if (seen.generation < wanted.generation || seen.width < wanted.width) {
    return {finding("link.below_policy",
                    fmt::format("Under load the link is {}; the policy expects {}.",
                                link_text(seen), link_text(wanted)))};
  }
  if (degraded) return {*degraded};
  const PciPort supported = supported_link(evidence.gpu);
  if (!slot_is_visible(evidence.gpu) || supported.width >= evidence.gpu.pci_path.front().width) {
    return {};
  }
  return {finding("link.narrow_slot",
                  fmt::format("The slot has {} lanes; the GPU could use {}.", supported.width,
                              evidence.gpu.pci_path.front().width))};
}

std::optional<Limit> width_limit(const Evidence& evidence) {
  // Widths are not measured with error, so none is impossible.
  return Limit{.peak = static_cast<double>(supported_link(evidence.gpu).width),
               .ceiling = 32,
               .basis = slot_is_visible(evidence.gpu) ? "both ends" : "the GPU's end"};
}

}  // namespace

Descriptor pcie_link() {
  return {
      .purpose = "The PCIe link has its full generation and width.",
      .method =
          "Reads each link between the GPU and the root port while copies run, since an idle link "
          "drops to Gen1, and compares it with what both ends support and with the policy.",
      .level = Level::quick,
      .execution = {.uses_host_link = true},
      .requirements = {.inapplicable =
                           [](const Gpu& gpu) {
                             return gpu.coherent_host_link ? "The host link is not PCIe." : "";
                           }},
      .metrics = {{.name = "width",
                   .unit = "lanes",
                   .counts = "under load",
                   .limit = width_limit,
                   .assessed = true},
                  {.name = "generation", .unit = "Gen", .counts = "under load", .assessed = true},
                  {.name = "load",
                   .unit = "GB/s",
                   .better = Better::none,
                   .counts = "the fastest of the copies that loaded the link"}},
      .assess = assess_link,
      .note = [](const Evidence& seen) { return link_text(measured_link(seen)) + " under load"; }};
}

}  // namespace gpuvet::bandwidth
