#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

Strings held_by(const System& system, const Strings& drivers) {
  Strings lines;
  for (const BusGpu& gpu : system.bus_gpus) {
    if (any_glob_matches(drivers, gpu.driver.value_or("nvidia"))) {
      lines.push_back(fmt::format("{} is bound to {}", gpu.bus_id, gpu.driver.value_or("nvidia")));
    }
  }
  return lines;
}

/// Why the module, which serves other GPUs, does not serve this one.
std::optional<Finding> unserved(const Result& result, const BusGpu& gpu) {
  const Node& node = result.node;
  if (gpu.excluded || std::ranges::count(node.driver_gpus, gpu.bus_id, &DriverGpu::bus_id) > 0)
    return std::nullopt;
  if (auto bars = unassigned_bars(node); bars && contains(bars->summary, gpu.bus_id)) return bars;
  const Strings place{"at " + gpu.bus_id};
  if (gpu.driver == "" && !log_lines(node, {EventKind::off_the_bus}, gpu.bus_id).empty())
    return lost_gpu(node, {});
  if (gpu.driver == "" && !held_by(node.system, {"nvidia"}).empty()) {
    if (const Strings log = log_lines(node, {EventKind::unsupported_gpu}); !log.empty()) {
      return finding("driver.gpu_unsupported", "This driver does not support one of the GPUs.",
                     place + log);
    }
    return finding("driver.gpu_unbound", "A GPU is on the PCI bus, but no driver is bound to it.",
                   place);
  }
  const Strings log = log_lines(node, {EventKind::adapter_failed}, gpu.bus_id);
  if (log.empty()) return std::nullopt;
  const Strings refusals = log_lines(node, {EventKind::unsupported_gpu}, gpu.bus_id);
  const Finding failed =
      refusals.empty()
          ? finding("driver.adapter_failed", "The driver cannot initialise a GPU.", place + log)
          : finding("driver.gpu_unsupported",
                    contains(join(refusals, " "), "open kernel")
                        ? "This GPU needs the open kernel module."
                        : "This driver does not support the GPU.",
                    place + refusals);
  const bool retried = std::ranges::any_of(node.system.log.events, [&](const LogEvent& event) {
    return event.kind == EventKind::adapter_failed && event.bus_id == gpu.bus_id &&
           event.reloaded_since;
  });
  return retried ? with_effect(failed, Effect::warn) : failed;
}

Findings assess_binding(const Evidence& evidence) {
  const Result& result = evidence.result;
  const System& system = result.node.system;
  if (system.wsl) return not_applicable("Under WSL, the GPU is bound to the Windows driver.");
  if (system.bus_gpus.empty()) {
    if (is_import(result.run)) return unseen("The imported files do not show the PCI bus.");
    if (!is_from_files(result.run) || !system.bus_visible || is_module_loaded(result)) {
      return not_applicable("sysfs shows no NVIDIA GPU.");
    }
    if (!log_lines(result.node, {EventKind::off_the_bus}).empty())
      return {lost_gpu(result.node, {})};
    return {finding("driver.no_gpu", "The PCI bus has no NVIDIA GPU.", what_exists(result.node))};
  }
  Findings findings;
  if (const Strings held = held_by(system, {"nouveau", "[Nn]ova*", "nvidiafb"}); !held.empty()) {
    findings.push_back(
        finding("driver.nouveau",
                "Another driver, such as nouveau, claimed the GPU before NVIDIA's driver could.",
                held + log_lines(result.node, {EventKind::probe_not_called})));
  }
  if (const Strings held = held_by(system, {"vfio*", "*_vfio_pci", "pci-stub", "pciback"});
      !held.empty()) {
    const Finding found =
        finding("driver.vfio", "A GPU is reserved for passthrough to a virtual machine.", held);
    // Beside GPUs that the host keeps, someone has chosen so.
    findings.push_back(held.size() < system.bus_gpus.size() ? with_effect(found, Effect::warn)
                                                            : found);
  }
  for (const BusGpu& gpu : system.bus_gpus) {
    if (auto found = unserved(result, gpu)) findings.push_back(std::move(*found));
  }
  return findings;
}

}  // namespace

Descriptor binding() {
  return gate({.purpose = "Each GPU on the PCI bus is bound to NVIDIA's driver.",
               .method = "Reads each GPU's driver in sysfs, and searches the kernel log for why a "
                         "GPU did not initialise.",
               .blocked_by = Strings{},
               .imports = {Content::kernel_log, Content::bug_report},
               .assess = assess_binding,
               .note = [](const Evidence& seen) {
                 const auto count = seen.result.node.system.bus_gpus.size();
                 return count == 0 || !lists_all_gpus(seen.result)
                            ? ""
                            : count_text(count, "GPU") + " on the bus";
               }});
}

}  // namespace gpuvet::driver
