#pragma once

#include "harness/result/facts.hpp"

/// Lines of evidence that several driver checks give.
namespace gpuvet::driver {

inline std::string library_line(const std::string& name, const Library& library) {
  if (library.path.empty()) return name + ": " + library.error;
  std::string line = name + ": " + library.path;
  if (library.real_path != library.path) line += " -> " + library.real_path;
  return line;
}

/// What there is of a driver and of GPUs.
inline Strings what_exists(const Node& node) {
  return {library_line("libcuda", node.libcuda), library_line("NVML", node.nvml),
          node.kernel_module_version.empty() ? "kernel module: not loaded"
                                             : "kernel module: " + node.kernel_module_version,
          "NVIDIA GPUs on the PCI bus: " +
              (node.pci_gpus.empty() ? "none" : join(node.pci_gpus, ", "))};
}

}  // namespace gpuvet::driver
