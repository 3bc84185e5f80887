#include "harness/facts/host.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "harness/facts/pci.hpp"
#include "harness/util/embedded.hpp"
#include "harness/util/files.hpp"

namespace gpuvet {
namespace {

void read_first_cpu(Node& node) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::string value = trim(line.substr(line.find(':') + 1));
    if (line.starts_with("model name")) node.cpu = value;
    if (line.starts_with("flags") && std::ranges::count(split(value, ' '), "hypervisor") > 0) {
      node.virtual_machine = true;
    }
  }
}

}  // namespace

Tool this_tool() {
  return {.version = std::string(embedded::version), .commit = std::string(embedded::commit)};
}

Run new_run(std::time_t started) {
  std::random_device random;
  return {.id = fmt::format("{:08x}{:08x}", random(), random()),
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(started))};
}

Facts host_facts() {
  Facts facts{.tool = this_tool()};
  Node& node = facts.node;
  if (utsname system{}; uname(&system) == 0) {
    node.hostname = system.nodename;
    node.kernel = system.release;
  }
  read_first_cpu(node);
  // Arm has no such flag.
  if (any_glob_matches({"QEMU", "VMware*", "Xen"},
                       read_system_file("/sys/class/dmi/id/sys_vendor"))) {
    node.virtual_machine = true;
  }
  node.pci_gpus = PciBus().nvidia_gpus();
  const Strings relevant{
      "CUDA_*",          "CUBLAS*",   "NVIDIA_VISIBLE_DEVICES", "NVIDIA_TF32_OVERRIDE",
      "LD_LIBRARY_PATH", "LD_PRELOAD"};
  for (const auto& [name, value] : current_environment()) {
    if (any_glob_matches(relevant, name)) node.environment[name] = value;
  }
  return facts;
}

std::string first_version_in(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    at = text.find_first_of("0123456789", at);
    if (at == std::string_view::npos) break;
    const std::string_view number = text.substr(at, text.find_first_not_of("0123456789.", at) - at);
    // Drivers have three digits before the first dot, which "x86_64" and ".so.1.1" lack.
    if (const auto dot = number.find('.'); dot >= 3 && dot < number.size() - 1) {
      return std::string(number);
    }
    at += number.size();
  }
  return {};
}

}  // namespace gpuvet
