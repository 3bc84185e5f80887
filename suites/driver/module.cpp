#include <fmt/format.h>

#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

Finding not_built(const Node& node) {
  const KernelModule& module = node.system.module;
  if (module.other_kernels.empty() && module.build_log.empty() &&
      (node.libcuda.path.empty() || node.libcuda.stub)) {
    return finding("driver.missing", "No NVIDIA driver is installed.", what_exists(node));
  }
  Strings lines{fmt::format("/lib/modules/{} has no nvidia.ko", node.kernel)};
  if (!module.other_kernels.empty())
    lines.push_back("there is one for " + join(module.other_kernels, ", "));
  if (!node.libcuda.path.empty()) lines.push_back(library_line("libcuda", node.libcuda));
  return finding("driver.module_not_built",
                 fmt::format("There is no NVIDIA module for the running kernel, {}.", node.kernel),
                 lines + module.build_log);
}

/// From the log, and from the last branch of each GPU's architecture.
Strings signs_of_old_gpu(const Node& node) {
  Strings lines = log_lines(node, {EventKind::unsupported_gpu});
  const int branch = branch_of(node.system.module.disk_version);
  for (const BusGpu& gpu : node.system.bus_gpus) {
    const Architecture* kind =
        find_architecture(capability({.compute_capability = capability_of_device(gpu.device_id)}));
    if (kind != nullptr && kind->last_branch.value_or(branch) < branch) {
      lines.push_back(fmt::format("{} is a {} GPU, whose last driver is R{}", gpu.bus_id,
                                  kind->name, kind->last_branch.value_or(0)));
    }
  }
  return lines;
}

Finding why_not_loaded(const Node& node) {
  const KernelModule& module = node.system.module;
  if (module.disk_visible && module.path.empty()) return not_built(node);
  Strings lines;
  if (!module.path.empty())
    lines.push_back(fmt::format("module on disk {}: {}", module.disk_version, module.path));
  const Strings rejections = log_lines(node, {EventKind::signature_rejected});
  if (module.secure_boot && (module.is_signed == false || !rejections.empty())) {
    lines.emplace_back(module.is_signed == true ? "it is signed, with a key that is not enrolled"
                                                : "no signature was found on it");
    return finding("driver.secure_boot",
                   "Secure Boot keeps the kernel from loading the NVIDIA module.",
                   lines + rejections);
  }
  if (!module.barred_by.empty()) {
    return finding("driver.module_barred",
                   "The system's configuration blocks the NVIDIA module from loading.",
                   lines + Strings{module.barred_by});
  }
  if (const Strings signs = signs_of_old_gpu(node); !signs.empty()) {
    return finding("driver.gpu_unsupported", "This driver does not support the GPU.",
                   lines + signs);
  }
  if (const Strings log = log_lines(node, {EventKind::probe_not_called}); !log.empty()) {
    return finding("driver.nouveau",
                   "Another driver claimed the GPUs before NVIDIA's driver could.", log);
  }
  if (!log_lines(node, {EventKind::off_the_bus}).empty()) return lost_gpu(node, {});
  if (module.secure_boot)
    lines.emplace_back("Secure Boot is on, so the module's key must be enrolled (mokutil)");
  return finding("driver.module_not_loaded", "The driver's kernel module is not loaded.",
                 lines + what_exists(node));
}

Findings assess_module(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  const KernelModule& module = node.system.module;
  if (node.system.wsl) return not_applicable("Under WSL, Windows provides the kernel driver.");
  if (!is_module_loaded(evidence.result)) {
    // A part of a log may have a cause of that, but cannot show that it is so.
    if (is_import(evidence.result.run) && !module.loaded) {
      if (log_lines(node, {EventKind::signature_rejected, EventKind::unsupported_gpu,
                           EventKind::probe_not_called})
              .empty())
        return unseen("The imported files do not show the module being loaded.");
      return {why_not_loaded(node)};
    }
    // Without a GPU it cannot load, and the later checks say what else there is.
    if (node.system.bus_gpus.empty() && !is_from_files(evidence.result.run))
      return not_applicable("There is no GPU, so no kernel module is needed.");
    return {why_not_loaded(node)};
  }
  // A module that was never on this disk came from a driver container, as Kubernetes has them.
  if (module.disk_visible && module.path.empty() && !module.other_kernels.empty()) {
    return {with_effect(not_built(node), Effect::warn)};
  }
  if (module.path.empty() || module.next_kernel_without.empty()) return {};
  return {finding(
      "driver.next_kernel",
      fmt::format("The newest kernel, {}, has no NVIDIA module.", module.next_kernel_without),
      module.build_log)};
}

}  // namespace

Descriptor module() {
  return gate(
      {.purpose = "The kernel module is loaded, and will load after a reboot.",
       .method =
           "Looks for it in /proc and in /lib/modules. If it is not loaded, reads the build logs, "
           "Secure Boot's state, modprobe's settings and the kernel log for the reason.",
       .blocked_by = Strings{"driver.binding"},
       .imports = {Content::kernel_log, Content::bug_report},
       .assess = assess_module,
       .note = [](const Evidence& seen) {
         const Node& node = seen.result.node;
         return node.kernel_module_version + (node.system.module.open ? ", open" : "");
       }});
}

}  // namespace gpuvet::driver
