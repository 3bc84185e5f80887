#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

constexpr int nvml_version_mismatch = 18;

Finding missing_libcuda(const Node& node) {
  if (node.pci_gpus.empty() && node.kernel_module_version.empty()) {
    return finding("driver.no_gpu", "This machine has no NVIDIA GPU and no NVIDIA driver.",
                   what_exists(node));
  }
  return finding("driver.missing", "The driver's libcuda.so.1 cannot be loaded.",
                 what_exists(node));
}

Finding stub_libcuda(const Node& node) {
  Strings evidence = what_exists(node);
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    const std::string value = variable(name, node.environment);
    if (!value.empty()) evidence.push_back(fmt::format("{}={}", name, value));
  }
  return finding("driver.stub",
                 node.libcuda.path + " is the toolkit's stub, which only serves for linking.",
                 std::move(evidence));
}

Findings assess(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (node.probe_stop && node.probe_step <= ProbeStep::nvml) {
    return {finding_from(*node.probe_stop)};
  }
  if (node.libcuda.path.empty()) return {missing_libcuda(node)};
  if (node.libcuda.stub) return {stub_libcuda(node)};
  if (node.nvml.init_code == nvml_version_mismatch) {
    return {finding("driver.mismatch", "NVML and the kernel module are of different versions.",
                    what_exists(node))};
  }
  // Where CUDA does not start either, driver.init names the cause of both.
  if (node.nvml.init_code == 0 || node.libcuda.init_code != 0) return {};
  Strings lines{library_line("NVML", node.nvml)};
  if (node.nvml.init_code) {
    lines.push_back(fmt::format("nvmlInit returned {}: {}", *node.nvml.init_code,
                                node.nvml.stub ? "it is a stub" : node.nvml.error));
  }
  return {finding("driver.no_nvml", "NVML does not work, so clocks and processes are unknown.",
                  std::move(lines))};
}

std::string note(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  Strings versions;
  if (!node.libcuda.version.empty()) versions.push_back("libcuda " + node.libcuda.version);
  if (!node.nvml.version.empty()) versions.push_back("NVML " + node.nvml.version);
  return join(versions, ", ");
}

}  // namespace

Descriptor libraries() {
  return {.purpose = "The driver's libcuda and NVML load, and are real.",
          .method = "Loads both as any program would, and records their files and versions.",
          .level = Level::quick,
          .kind = Kind::node_gate,
          .assess = assess,
          .note = note};
}

}  // namespace gpuvet::driver
