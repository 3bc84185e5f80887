#include <fmt/format.h>
#include <string.h>  // NOLINT(modernize-deprecated-headers): for strverscmp

#include <algorithm>

#include "harness/base/archive.hpp"
#include "harness/node/host.hpp"
#include "harness/node/survey/elf_file.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

bool is_companion(const std::string& path) {
  return any_glob_matches({"*[-_]uvm.ko*", "*[-_]drm.ko*", "*[-_]modeset.ko*", "*[-_]peermem.ko*"},
                          name_in(path));
}

/// Debian and old Ubuntu put the branch into the name. The kernel has modules of its own that
/// begin alike, such as nvidiafb.
bool is_main_module(const std::string& path) {
  return !is_companion(path) &&
         any_glob_matches({"nvidia.ko*", "nvidia[-_]current*", "nvidia-tesla*", "nvidia-legacy*",
                           "nvidia-open.ko*", "nvidia[-_][0-9]*"},
                          name_in(path));
}

/// NVIDIA's modules for one kernel, with those that modprobe would take first.
Strings modules_of(const Root& root, const std::string& folder) {
  Strings paths;
  for (const std::string& line : root.lines(folder + "/modules.dep")) {
    const std::string file = line.substr(0, line.find(':'));
    const std::string path = file.starts_with('/') ? file : fmt::format("{}/{}", folder, file);
    if (name_in(file).starts_with("nvidia") && root.has_file(path)) paths.push_back(path);
  }
  if (std::ranges::any_of(paths, is_main_module)) return paths;
  for (const char* place :
       {"updates/*", "updates", "extra/*", "extra", "weak-updates/*", "weak-updates",
        "kernel/nvidia*", "kernel/drivers/video", "kernel/drivers/video/*", "."}) {
    std::ranges::copy(root.find(fmt::format("{}/{}/nvidia*.ko*", folder, place)),
                      std::back_inserter(paths));
  }
  return paths;
}

std::string version_in_modinfo(std::string_view bytes) {
  constexpr std::string_view key = "version=";
  for (auto at = bytes.find(key); at != std::string_view::npos; at = bytes.find(key, at + 1)) {
    const std::string_view value = bytes.substr(at + key.size(), 20);
    const std::string version = first_version_in(value);
    if (!version.empty() && value.starts_with(version)) return version;
  }
  return {};
}

void read_module_file(const Root& root, const Strings& paths, KernelModule& module) {
  // Unpacking the main module takes seconds, and the small ones beside it have the same version.
  Strings candidates;
  if (!module.path.ends_with(".ko")) {
    std::ranges::copy_if(paths, std::back_inserter(candidates), [&](const std::string& path) {
      return is_companion(path) && folder_of(path) == folder_of(module.path);
    });
  }
  candidates.push_back(module.path);
  for (const std::string& path : candidates) {
    const ElfFile file(root.to_open(path));
    const std::string unpacked = decompressed(file.bytes());
    const std::string_view bytes = unpacked.empty() ? file.bytes() : unpacked;
    const std::string_view modinfo = file.section(".modinfo");
    module.disk_version = version_in_modinfo(modinfo.empty() ? bytes : modinfo);
    if (module.disk_version.empty()) continue;
    module.is_signed = bytes.ends_with("~Module signature appended~\n");
    return;
  }
}

void read_disk(const Root& root, const std::string& kernel, KernelModule& module) {
  const std::string base = root.has("/lib/modules") ? "/lib/modules/" : "/usr/lib/modules/";
  Strings kernels = root.list(base);
  // A container's image may have a kernel of its own, which says nothing of the host's.
  module.disk_visible = std::ranges::count(kernels, kernel) > 0;
  std::ranges::sort(kernels, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  for (const std::string& each : kernels) {
    const Strings paths = modules_of(root, base + each);
    const auto main = std::ranges::find_if(paths, is_main_module);
    if (each != kernel && main != paths.end()) module.other_kernels.push_back(each);
    // A removed kernel leaves its folder behind, without these.
    if (each == kernel || root.has(base + each + "/kernel") || root.has("/boot/vmlinuz-" + each)) {
      module.next_kernel_without = each != kernel && main == paths.end() ? each : "";
    }
    if (each != kernel || main == paths.end()) continue;
    module.path = *main;
    read_module_file(root, paths, module);
    module.uvm_on_disk = std::ranges::any_of(
        paths, [](const std::string& path) { return contains(name_in(path), "uvm"); });
    const auto status = root.status(module.path);
    module.predates_boot = status && status->st_ctime < boot_time(root);
  }
}

/// A blacklist line stops only the loading at boot; these stop modprobe too.
std::string barring_line(const Root& root) {
  for (const std::string& option : words(root.read("/proc/cmdline"))) {
    const Strings names = split(option.substr(option.find('=') + 1), ',');
    if (glob_matches("*blacklist=*", option) && std::ranges::count(names, "nvidia") > 0)
      return "/proc/cmdline: " + option;
  }
  for (const char* glob : {"/etc/modprobe.d/*.conf", "/lib/modprobe.d/*.conf"}) {
    for (const std::string& file : root.find(glob)) {
      for (const std::string& line : root.lines(file)) {
        const std::string plain = join(words(line), " ");
        if (any_glob_matches({"blacklist nvidia", "install nvidia *bin/false",
                              "install nvidia *bin/true", "alias nvidia off"},
                             plain)) {
          return fmt::format("{}: {}", file, plain);
        }
      }
    }
  }
  return {};
}

Strings build_errors(const Root& root) {
  Strings logs = root.find("/var/lib/dkms/nvidia*/*/build/make.log");
  logs.emplace_back("/var/log/nvidia-installer.log");
  Strings found;
  for (const std::string& log : logs) {
    int errors = 0;
    for (const std::string& line : root.has_file(log) ? root.lines(log) : Strings{}) {
      if (!contains(line, "error:") && !contains(line, "ERROR:") && !contains(line, "Error!"))
        continue;
      if (++errors <= 3) found.push_back(fmt::format("{}: {}", log, trim(line).substr(0, 200)));
    }
    if (errors == 0 && root.has_file(log)) found.push_back(log + ": no error in it");
  }
  return found;
}

bool has_secure_boot(const Root& root) {
  // Four bytes of attributes, then the value.
  const std::string state =
      root.read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
  return state.ends_with('\1') || root.read("/sys/module/module/parameters/sig_enforce") == "Y" ||
         any_glob_matches({"*\\[integrity]*", "*\\[confidentiality]*"},
                          root.read("/sys/kernel/security/lockdown"));
}

}  // namespace

void read_module(const Root& root, Node& node) {
  KernelModule& module = node.system.module;
  module.loaded = loaded_gpu_modules(root);
  read_disk(root, node.kernel, module);
  if (!module.disk_visible && !node.system.wsl) {
    node.system.unread.push_back(fmt::format(
        "/lib/modules/{}: it is absent, so the module on disk is unknown", node.kernel));
  }
  const auto helper = root.status("/usr/bin/nvidia-modprobe");
  module.loads_on_demand = helper && (helper->st_mode & S_ISUID) != 0;
  module.secure_boot = has_secure_boot(root);
  module.barred_by = barring_line(root);
  if (module.path.empty() || !module.next_kernel_without.empty())
    module.build_log = build_errors(root);
  for (const std::string& file :
       root.find(folder_of(root.has("/lib/firmware") ? "/lib/" : "/usr/lib/") +
                 "/firmware/nvidia/[0-9]*/gsp*.bin*")) {
    const std::string version = name_in(folder_of(file));
    if (std::ranges::count(module.firmware, version) == 0) module.firmware.push_back(version);
  }
}

}  // namespace gpuvet::survey
