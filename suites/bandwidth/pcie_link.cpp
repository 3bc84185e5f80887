#include <fmt/format.h>

#include "suites/bandwidth/link.hpp"
#include "suites/catalogue.hpp"

#ifdef GPUVET_WORKER
#include "harness/worker/context.hpp"
#include "suites/bandwidth/transfer.hpp"
#endif

namespace gpuvet::bandwidth {
namespace {

#ifdef GPUVET_WORKER
void measure_link(Context& context) {
  Device& device = context.device();
  // All that the copies will need is pinned now, so that it is pinned once.
  const Span pinned = device.pinned(context.fitting(pinned_copy_bytes, 8));
  const std::size_t bytes = pinned.bytes / 2;
  const Span host = pinned.part(0, bytes);
  const Buffer buffer = Buffer::on_device(bytes);
  const Pattern pattern{.seed = 1};
  device.fill(host, pattern);

  // A link that is slow to wake gets up to a second. It is read while a copy is under way.
  const PciPort supported = supported_link(context.gpu());
  PciPort seen;
  double fastest = 0;
  double loaded = 0;
  for (int round = 0; round < 200 && loaded < 1; ++round) {
    device.fill(buffer.span(), pattern.inverse());
    const double seconds = device.time([&] { context.stream().copy(buffer.span(), host); });
    context.verifier().verify(buffer.span(), pattern, "target offset");
    fastest = std::max(fastest, static_cast<double>(bytes) / seconds / 1e9);
    loaded += seconds;
    context.stream().copy(buffer.span(), host);
    const std::vector<PciPort> links = context.conditions().links;
    if (!links.empty()) seen = links.front();
    if (round >= 2 && seen.generation >= supported.generation && seen.width >= supported.width) {
      break;
    }
  }
  context.stream().wait();
  if (seen.generation == 0 || seen.width == 0) {
    throw Stopped({.code = "link.unreadable", .summary = "Neither NVML nor sysfs shows the link."});
  }
  context.metric("width", seen.width);
  context.metric("generation", seen.generation);
  context.metric("load", fastest);
}
#endif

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
          "Reads each link between the GPU and the root while copies run, since an idle link "
          "drops to Gen1, and holds it against what both ends support and against the policy.",
      .level = Level::quick,
      .kind = Kind::on_host_link,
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
      .note = [](const Evidence& seen) { return link_text(measured_link(seen)) + " under load"; },
      .measure = GPUVET_MEASURE(measure_link)};
}

}  // namespace gpuvet::bandwidth
