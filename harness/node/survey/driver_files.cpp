#include "harness/node/survey/driver_files.hpp"

#include <fmt/format.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "harness/base/bus_id.hpp"
#include "harness/base/files.hpp"
#include "harness/model/knowledge/driver_facts.hpp"
#include "harness/node/host.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

std::optional<std::int64_t> major_of(const Root& root, const std::string& driver) {
  for (const std::string& line : root.lines("/proc/devices")) {
    const Strings parts = words(line);
    if (parts.size() == 2 && parts[1] == driver) return parse_integer(parts[0]);
  }
  return std::nullopt;
}

DeviceNode examine(const Root& root, const std::string& path,
                   std::optional<std::int64_t> wanted_major) {
  const auto status = root.status(path);
  if (!status) return {.path = path, .state = NodeState::missing};
  DeviceNode node{.path = path,
                  .detail = fmt::format("mode {:04o}, owner {}:{}", status->st_mode & 07777U,
                                        status->st_uid, status->st_gid)};
  const auto allows = [&](mode_t bits) { return (status->st_mode & bits) == bits; };
  // Unlike open, this does not wake the GPU, and it heeds the device cgroup too.
  if (root.is_live() && access(path.c_str(), R_OK | W_OK) != 0) {
    node.state = NodeState::denied;
    node.detail += ": " + system_error_text();
  } else if (S_ISCHR(status->st_mode) && wanted_major &&
             std::cmp_not_equal(*wanted_major, major(status->st_rdev))) {
    node.state = NodeState::stale;
    node.detail = fmt::format("major {}; the module has {}", major(status->st_rdev), *wanted_major);
  } else if (S_ISDIR(status->st_mode)) {
    // What a container's bind mount leaves where the node did not yet exist.
    node.state = NodeState::stale;
    node.detail = "it is a folder";
  } else if (!allows(S_IROTH | S_IWOTH) && (status->st_gid == 0 || !allows(S_IRGRP | S_IWGRP))) {
    node.state = NodeState::root_only;
  }
  return node;
}

}  // namespace

void take_module_version(const std::string& line, Node& node) {
  node.kernel_module_version = first_version_in(line);
  node.system.module.open = contains(line, "Open Kernel Module");
}

void take_gpu_information(const std::string& folder, const Strings& lines, System& system) {
  std::string bus_id = sysfs_bus_id(name_in(folder));
  if (bus_id.empty()) bus_id = sysfs_bus_id(value_in(lines, "Bus Location"));
  auto gpu = std::ranges::find(system.bus_gpus, bus_id, &BusGpu::bus_id);
  if (gpu == system.bus_gpus.end()) gpu = system.bus_gpus.insert(gpu, {.bus_id = bus_id});
  if (gpu->driver == "") gpu->driver = "nvidia";
  gpu->name = value_in(lines, "Model");
  // A GPU that has not been started has question marks for these.
  gpu->uuid = value_in(lines, "GPU UUID");
  if (contains(gpu->uuid, "?")) gpu->uuid.clear();
  gpu->vbios = value_in(lines, "Video BIOS");
  if (contains(gpu->vbios, "?")) gpu->vbios.clear();
  gpu->firmware = first_version_in(value_in(lines, "GPU Firmware"));
  if (const auto minor = parse_integer(value_in(lines, "Device Minor")))
    gpu->minor = static_cast<int>(*minor % 256);
  gpu->excluded =
      value_in(lines, "GPU Excluded") == "Yes" || value_in(lines, "Blacklisted") == "Yes";
}

Gpu gpu_from_files(const BusGpu& listed, int index) {
  return {.index = index,
          .uuid = listed.uuid,
          .name = listed.name,
          .pci_bus_id = listed.bus_id,
          .pci_device_id = listed.device_id,
          .vbios = listed.vbios,
          .firmware = listed.firmware,
          .compute_capability = capability_of_device(listed.device_id),
          .minor = listed.minor,
          .described_by = Describer::files};
}

void read_driver_files(const Root& root, Node& node) {
  take_module_version(root.lines("/proc/driver/nvidia/version").front(), node);
  if (node.kernel_module_version.empty()) {
    node.kernel_module_version = first_version_in(root.read("/sys/module/nvidia/version"));
  }
  System& system = node.system;
  if (node.kernel_module_version.empty() && root.has("/proc/driver/nvidia/version")) {
    system.unread.emplace_back("/proc/driver/nvidia/version: it contains no version");
  }
  const std::string restricted =
      value_in(root.lines("/proc/driver/nvidia/params"), "RmProfilingAdminOnly");
  if (!restricted.empty()) system.profiling.admin_only = restricted != "0";
  for (const std::string& folder : root.find("/proc/driver/nvidia/gpus/*"))
    take_gpu_information(folder, root.lines(folder + "/information"), system);
}

void read_device_nodes(const Root& root, System& system) {
  if (root.list("/dev").empty()) {
    system.unread.emplace_back("/dev: it is hidden or empty");
    return;
  }
  constexpr std::int64_t nvidia_major = 195;
  system.device_nodes.push_back(examine(root, "/dev/nvidiactl", nvidia_major));
  system.device_nodes.push_back(examine(root, "/dev/nvidia-uvm", major_of(root, "nvidia-uvm")));
  for (const BusGpu& gpu : system.bus_gpus) {
    if (gpu.minor && !gpu.excluded) {
      system.device_nodes.push_back(
          examine(root, fmt::format("/dev/nvidia{}", *gpu.minor), nvidia_major));
    }
  }
}

}  // namespace gpuvet::survey
