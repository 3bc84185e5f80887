#include <fmt/format.h>

#include "harness/model/policy/known_model.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

/// A board of four has no switches, and a virtual machine may be given any part of a board.
bool has_full_board(const Result& result) {
  constexpr std::size_t full = 8;
  return !result.gpus.empty() && !result.node.virtual_machine &&
         cards_of(result.node, result.gpus).size() == full;
}

/// What shows that this node manages NVSwitches; empty for nothing.
std::string sign_of_switches(const Evidence& evidence) {
  const Result& result = evidence.result;
  const FabricManager& manager = result.node.system.fabric_manager;
  if (manager.switches > 0) return fmt::format("NVSwitches on the PCI bus: {}", manager.switches);
  if (!manager.management_ports.empty())
    return "NVSwitches are managed through " + join(manager.management_ports, ", ");
  if (!has_full_board(result) || manager.version.empty() ||
      KnownModel(result.gpus.front(), evidence.policy)[&GpuModel::switches] !=
          Switches::behind_adapter)
    return {};
  return "a board of eight of these GPUs has NVSwitches";
}

std::optional<Finding> missing_switches(const Evidence& evidence) {
  const int found = evidence.result.node.system.fabric_manager.switches;
  if (found == 0 || !has_full_board(evidence.result)) return std::nullopt;
  const int due =
      KnownModel(evidence.result.gpus.front(), evidence.policy)[&GpuModel::switch_count];
  if (found >= due) return std::nullopt;
  return finding("driver.switch_missing",
                 fmt::format("The PCI bus has {} of the board's {} NVSwitches.", found, due));
}

Findings assess_fabric_manager(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  const FabricManager& manager = node.system.fabric_manager;
  const bool works = cuda_works(evidence.result);
  const Strings refusals = works || manager.running == true
                               ? Strings{}
                               : log_lines(node, {EventKind::fabric_manager_mismatch});
  const std::string sign = sign_of_switches(evidence);
  if (is_import(evidence.result.run) && !refusals.empty())
    return {finding("driver.fabric_manager_mismatch",
                    "Fabric Manager's version does not match the driver's.", refusals)};
  if (is_import(evidence.result.run) && !node.system.bus_visible)
    return unseen("The imported files do not show the PCI bus.");
  if (sign.empty() && refusals.empty()) return not_applicable("This node manages no NVSwitch.");
  if (auto missing = missing_switches(evidence)) return {*missing};
  const std::string& driver = node.kernel_module_version;
  // If it fits the module on disk, the reboot that driver.consistency asks for fixes this too.
  if (!manager.version.empty() && !driver.empty() && manager.version != driver &&
      manager.version != node.system.module.disk_version) {
    const Finding differs = finding(
        "driver.fabric_manager_mismatch",
        fmt::format("Fabric Manager is version {}, but the driver is {}.", manager.version, driver),
        Strings{"its version is from " + manager.source} + refusals);
    // The one that still runs is the old one.
    return {works ? with_effect(differs, Effect::warn) : differs};
  }
  if (manager.running == true || (works && !manager.running)) return {};
  if (!manager.running) return unseen("The host's processes are hidden.");
  if (!works)
    return {finding("driver.fabric_not_ready",
                    "Fabric Manager is not running, and CUDA cannot start without it.",
                    Strings{sign} + refusals)};
  const Finding stopped = finding("driver.fabric_not_ready",
                                  "Fabric Manager has stopped. CUDA starts, but NCCL needs it to "
                                  "use the NVSwitches, and so does recovery from a fault.",
                                  {sign});
  // With no package and no sight of the processes, it may run in a container of its own.
  const bool is_certain = !manager.version.empty() || node.system.profiling.users;
  return {is_certain ? stopped : with_effect(stopped, Effect::warn)};
}

}  // namespace

Descriptor fabric_manager() {
  return gate(
      {.purpose = "A node with NVSwitches runs Fabric Manager, at the driver's version.",
       .method = "Looks for its process, and reads its version from dpkg's list or from its log.",
       .blocked_by = Strings{"driver.binding", "driver.module"},
       .imports = {Content::kernel_log, Content::bug_report},
       .assess = assess_fabric_manager,
       .note = [](const Evidence& seen) {
         return seen.result.node.system.fabric_manager.version;
       }});
}

}  // namespace gpuvet::driver
