#include "suites/driver/node_evidence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/model/policy/known_model.hpp"

namespace gpuvet::driver {

bool is_module_loaded(const Result& result) {
  const Node& node = result.node;
  return !node.kernel_module_version.empty() || has_content(result, Content::nvidia_smi) ||
         node.nvml.init_code == 0 || node.libcuda.init_code == 0 ||
         std::ranges::count(node.system.module.loaded.value_or(Strings{}), "nvidia") > 0;
}

std::string library_line(const std::string& name, const Library& library) {
  if (library.path.empty()) return name + ": " + library.error;
  return trim(name + " " + library.version) + ": " +
         copy_text({.path = library.path, .real_path = library.real_path});
}

std::string copy_text(const LibraryCopy& copy) {
  std::string text = copy.path;
  if (copy.real_path != copy.path) text += " -> " + copy.real_path;
  if (!copy.source.empty()) text += ", from " + copy.source;
  return text;
}

Strings search_lines(const Library& loaded, const std::vector<LibraryCopy>& copies) {
  Strings lines;
  for (const LibraryCopy& copy : copies) {
    if (copy.real_path == loaded.real_path) {
      lines.push_back(fmt::format("{} comes from {}", copy.path, copy.source));
    } else if (!copy.stub && !copy.damaged) {
      lines.push_back("it shadows " + copy_text(copy));
    }
  }
  return lines;
}

Strings what_exists(const Node& node) {
  // Nothing was looked for, as in an import.
  if (node.libcuda.path.empty() && node.libcuda.error.empty()) return {};
  return {library_line("libcuda", node.libcuda), library_line("NVML", node.nvml),
          node.kernel_module_version.empty() ? "kernel module: not loaded"
                                             : "kernel module: " + node.kernel_module_version,
          "NVIDIA GPUs on the PCI bus: " +
              (node.pci_gpus.empty() ? "none" : join(node.pci_gpus, ", "))};
}

std::string log_line(const LogEvent& event) {
  const std::string times = event.count > 1 ? fmt::format(", {} times", event.count) : "";
  if (event.text.empty())
    return fmt::format("NVML reported Xid {} on {}{}", event.code, event.bus_id, times);
  return fmt::format("logged{}{}: {}", event.during_run ? " during the run" : "", times,
                     event.text);
}

Strings log_lines(const Node& node, std::initializer_list<EventKind> kinds,
                  const std::string& bus_id) {
  Strings lines;
  for (const LogEvent& event : node.system.log.events) {
    if (std::ranges::count(kinds, event.kind) > 0 && (bus_id.empty() || event.bus_id == bus_id)) {
      lines.push_back(log_line(event));
    }
  }
  return lines;
}

Finding lost_gpu(const Node& node, Strings evidence) {
  for (const LogEvent& event : node.system.log.events) {
    if (is_loss(event)) evidence.push_back(fmt::format("{}: {}", event.bus_id, log_line(event)));
  }
  return finding("gpu.lost", "A GPU has fallen off the bus.", std::move(evidence));
}

Finding fabric_not_ready(const Evidence& evidence, std::string summary, Strings lines) {
  Finding found = finding("driver.fabric_not_ready", std::move(summary), std::move(lines));
  if (std::ranges::any_of(evidence.result.gpus, [&](const Gpu& gpu) {
        return KnownModel(gpu, evidence.policy)[&GpuModel::switches] == Switches::in_rack;
      })) {
    found.fix =
        "In this rack Fabric Manager runs on the NVLink switch trays, not on this node. Check it "
        "there, and check that this tray is in an NVLink partition.";
    found.action = "inspect";
  }
  return found;
}

std::optional<Finding> unassigned_bars(const Node& node) {
  std::set<std::string> names;
  std::set<std::string> bus_ids;
  Strings lines;
  const auto add = [&](const std::string& bus_id, int bar) {
    names.insert(fmt::format("BAR{}", bar));
    bus_ids.insert(bus_id);
  };
  const std::vector<SuspectDevice> suspects = node.system.host.value_or(Host{}).suspects;
  for (const SuspectDevice& device : suspects) {
    for (const int bar : device.unassigned_bars) add(device.bus_id, bar);
  }
  for (const LogEvent& event : node.system.log.events) {
    if (event.kind != EventKind::bar_unassigned) continue;
    // The kernel tries again, and a driver that holds the device shows that it succeeded.
    const auto device = std::ranges::find(suspects, event.bus_id, &SuspectDevice::bus_id);
    const bool counts =
        device == suspects.end()
            ? event.text.starts_with("NVRM")
            : (!device->has_driver ||
               !log_lines(node, {EventKind::adapter_failed}, event.bus_id).empty()) &&
                  std::ranges::any_of(device->serves, [&](const std::string& each) {
                    return each.ends_with(event.bus_id);
                  });
    if (!counts) continue;
    add(event.bus_id, event.code);
    lines.push_back(log_line(event));
  }
  if (bus_ids.empty()) return std::nullopt;
  return finding("host.bar_unassigned",
                 fmt::format("No PCI address space was assigned to {} of {}.",
                             fmt::join(names, " and "), fmt::join(bus_ids, ", ")),
                 lines);
}

Descriptor gate(Descriptor check) {
  check.level = Level::quick;
  check.execution = {.gate = true, .per_node = true};
  return check;
}

}  // namespace gpuvet::driver
