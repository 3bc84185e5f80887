#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

bool lacks_uvm(const std::optional<Strings>& modules) {
  return modules && std::ranges::count(*modules, "nvidia") > 0 &&
         std::ranges::count(*modules, "nvidia_uvm") == 0;
}

Finding missing_uvm(const Node& node) {
  const KernelModule& module = node.system.module;
  Strings lines{"/proc/modules has " + join(module.loaded.value_or(Strings{}), ", ") +
                ", but not nvidia_uvm"};
  const bool absent = !module.path.empty() && !module.uvm_on_disk;
  if (absent) lines.emplace_back("its file is not in the same folder as " + module.path);
  if (!module.loads_on_demand)
    lines.emplace_back("there is no set-uid /usr/bin/nvidia-modprobe to load it on demand");
  // "Unknown error", in the new numbering and the old.
  const bool failed_for_it = node.libcuda.init_code == 999 || node.libcuda.init_code == 30;
  if (failed_for_it)
    lines.push_back(fmt::format("cuInit returned {}", node.libcuda.init_code.value_or(0)));
  if (module.loads_on_demand && !absent && !failed_for_it) {
    return with_effect(
        finding("driver.uvm_missing",
                "The nvidia-uvm module is not loaded yet; the first CUDA program will load it.",
                lines),
        Effect::info);
  }
  return finding(
      "driver.uvm_missing",
      "The nvidia-uvm module is not loaded. CUDA needs it, although nvidia-smi works without it.",
      lines);
}

bool is_gpu_node(const DeviceNode& node) {
  return glob_matches("/dev/nvidia[0-9]*", node.path);
}

/// The nodes that keep CUDA from starting.
std::vector<DeviceNode> obstacles(const Result& result) {
  const System& system = result.node.system;
  std::vector<DeviceNode> nodes = system.device_nodes;
  // A job or a container is rightly given only some of the GPUs.
  const bool has_a_gpu = (!is_from_files(result.run) || !system.container.empty()) &&
                         std::ranges::any_of(nodes, [](const DeviceNode& each) {
                           return is_gpu_node(each) && each.state == NodeState::usable;
                         });
  const bool made_on_demand = system.module.loads_on_demand && !result.node.libcuda.init_code;
  std::erase_if(nodes, [&](const DeviceNode& each) {
    if (each.state == NodeState::usable || (has_a_gpu && is_gpu_node(each))) return true;
    if (each.state == NodeState::missing && made_on_demand) return true;
    if (each.path.ends_with("uvm") && lacks_uvm(system.module.loaded)) return true;
    return cuda_works(result) && each.state != NodeState::root_only;
  });
  return nodes;
}

Finding about_node(const System& system, const DeviceNode& node) {
  const Strings lines{
      fmt::format("{}: {}", node.path, node.detail.empty() ? "missing" : node.detail)};
  if (node.state == NodeState::root_only) {
    return with_effect(finding("driver.device_denied",
                               "Only the owner of the /dev/nvidia* files can use the GPU.", lines),
                       Effect::warn);
  }
  if (node.state == NodeState::denied) {
    const Finding denied =
        finding("driver.device_denied", "This user may not open the /dev/nvidia* files.", lines);
    // A cgroup's refusal is the job's matter, not the node's.
    return contains(node.detail, "not permitted") ? with_effect(denied, Effect::error) : denied;
  }
  if (node.state == NodeState::missing && !system.container.empty()) {
    return finding("driver.container_without_gpu",
                   "The container was started without the host's driver.", lines);
  }
  return finding("driver.device_node", "A /dev/nvidia* file is missing or out of date.", lines);
}

Findings assess_devices(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Node& node = result.node;
  const System& system = node.system;
  if (system.wsl) return not_applicable("Under WSL, the device is /dev/dxg.");
  if (node.kernel_module_version.empty()) return not_applicable("No NVIDIA module shows in /proc.");
  if (system.device_nodes.empty() && !system.module.loaded)
    return unseen("/dev and /proc/modules are hidden.");
  Findings findings;
  if (!cuda_works(result) && lacks_uvm(system.module.loaded)) {
    findings.push_back(missing_uvm(node));
  } else if (lacks_uvm(node.modules_at_start) && !lacks_uvm(system.module.loaded) &&
             !system.module.loads_on_demand && system.container.empty()) {
    findings.push_back(
        with_effect(finding("driver.uvm_missing",
                            "The nvidia-uvm module was not loaded until this check loaded it. On "
                            "this node only root can load it.",
                            {"there is no set-uid /usr/bin/nvidia-modprobe to load it on demand"}),
                    Effect::warn));
  }
  for (const DeviceNode& each : obstacles(result)) findings.push_back(about_node(system, each));
  return findings;
}

}  // namespace

Descriptor devices() {
  return gate({.purpose = "nvidia-uvm is loaded, and the /dev/nvidia* files can be opened.",
               .method = "Reads /proc/modules, and each device file's permissions and number. "
                         "Anything that nvidia-modprobe will create on demand is not a fault.",
               .blocked_by = Strings{"driver.binding", "driver.module"},
               .assess = assess_devices});
}

}  // namespace gpuvet::driver
