#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/host/rules.hpp"

namespace gpuvet::host {
namespace {

Findings judge_pcie(const Node& node, const Host& host) {
  Findings findings;
  const auto report = [&](const SuspectDevice& device, Effect effect) {
    Strings lines = driver::log_lines(node, {EventKind::pcie_fatal}, device.bus_id);
    if (device.fatal_errors > 0)
      lines.push_back(fmt::format("AER counts {} since the boot", device.fatal_errors));
    if (lines.empty()) return;
    const std::string role =
        device.serves.empty() ? "" : ", on the path of " + some_of(device.serves, 4);
    findings.push_back(with_effect(
        finding("host.pcie_fatal",
                fmt::format("{} has had fatal PCIe errors{}.", device.bus_id, role), lines),
        effect));
  };
  for (const SuspectDevice& device : host.suspects) {
    // What lay below it may have left the bus.
    report(device, device.serves.empty() ? Effect::warn : Effect::fail);
  }
  for (const LogEvent& event : node.system.log.events) {
    if (event.kind == EventKind::pcie_fatal &&
        std::ranges::count(host.suspects, event.bus_id, &SuspectDevice::bus_id) == 0)
      report({.bus_id = event.bus_id}, Effect::warn);
  }
  return host.has_aer || !findings.empty()
             ? findings
             : driver::unseen("No PCIe device has AER error counters.");
}

Findings judge_address_space(const Node& node, const Host& /*host*/) {
  if (auto found = driver::unassigned_bars(node)) return {*found};
  return node.system.bus_visible ? Findings{} : driver::unseen("The PCI bus is hidden.");
}

}  // namespace

Descriptor pcie() {
  return of_host({.purpose = "No device on the PCIe path to a GPU, an NVSwitch or a network "
                             "adapter has had a fatal error.",
                  .method = "Reads the AER counters of each of them and of every upstream bridge, "
                            "and the kernel log.",
                  .always_counts = true,
                  .imports = {Content::kernel_log, Content::bug_report}},
                 judge_pcie);
}

Descriptor address_space() {
  return of_host({.purpose = "Every GPU, NVSwitch and network adapter has addresses for its BARs.",
                  .method = "Reads each one's resources in sysfs, and the kernel log for those "
                            "that are not bound to a driver.",
                  .imports = {Content::kernel_log, Content::bug_report}},
                 judge_address_space);
}

}  // namespace gpuvet::host
