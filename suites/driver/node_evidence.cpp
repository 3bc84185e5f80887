#include "suites/driver/node_evidence.hpp"

#include <fmt/format.h>

namespace gpuvet::driver {

bool is_module_loaded(const Result& result) {
  const Node& node = result.node;
  return !node.kernel_module_version.empty() || node.nvml.init_code == 0 ||
         node.libcuda.init_code == 0 ||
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
      lines.push_back("it hides " + copy_text(copy));
    }
  }
  return lines;
}

Strings what_exists(const Node& node) {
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

Descriptor gate(Descriptor check) {
  check.level = Level::quick;
  check.execution = {.gate = true, .per_node = true};
  return check;
}

}  // namespace gpuvet::driver
