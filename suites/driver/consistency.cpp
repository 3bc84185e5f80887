#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

constexpr int driver_mismatch = 803;
constexpr int compat_unsupported = 804;

struct Part {
  const Library* library;
  const std::vector<LibraryCopy>* copies;
};

Strings version_lines(const Node& node) {
  const KernelModule& module = node.system.module;
  return {fmt::format("loaded module {}: /proc/driver/nvidia/version", node.kernel_module_version),
          module.disk_version.empty()
              ? "module on disk: unknown"
              : fmt::format("module on disk {}: {}", module.disk_version, module.path),
          library_line("libcuda", node.libcuda), library_line("NVML", node.nvml)};
}

/// libcuda starts on a module of another version only as a forward-compatibility library.
bool uses_compat(const Node& node) {
  const Library& libcuda = node.libcuda;
  return !libcuda.version.empty() && libcuda.version != node.kernel_module_version &&
         (contains(libcuda.real_path, "compat") || libcuda.init_code == 0);
}

Finding judge_compat(const Result& result) {
  const Node& node = result.node;
  const Strings lines =
      version_lines(node) + search_lines(node.libcuda, node.system.libcuda_copies);
  const std::string pair = fmt::format("libcuda {} with kernel module {}", node.libcuda.version,
                                       node.kernel_module_version);
  if (compare_versions(node.libcuda.version, node.kernel_module_version) < 0) {
    const Finding stale =
        finding("driver.compat_stale",
                "A forward-compatibility library is older than the driver: " + pair + ".", lines);
    return node.libcuda.init_code == 0 ? with_effect(stale, Effect::warn) : stale;
  }
  const bool consumer = std::ranges::any_of(result.gpus, [](const Gpu& gpu) {
    return any_glob_matches({"*GeForce*", "*TITAN*"}, gpu.name);
  });
  if (node.libcuda.init_code ? node.libcuda.init_code == compat_unsupported ||
                                   node.libcuda.init_code == driver_mismatch
                             : consumer) {
    return finding("driver.compat_unsupported",
                   fmt::format("Forward compatibility is not supported {}: {}.",
                               node.libcuda.init_code == driver_mismatch ? "between these versions"
                                                                         : "on this GPU",
                               pair),
                   lines);
  }
  return finding("driver.compat_in_use", "Forward compatibility is in use: " + pair + ".", lines);
}

/// All of these print "Driver/library version mismatch". The module on disk tells them apart.
Finding cause_of_mismatch(const Node& node, const std::vector<Part>& parts, const Part& odd) {
  const std::string& loaded = node.kernel_module_version;
  const KernelModule& module = node.system.module;
  const Strings lines = version_lines(node) + log_lines(node, {EventKind::api_mismatch});
  const bool libraries_agree = std::ranges::all_of(
      parts, [&](const Part& each) { return each.library->version == odd.library->version; });
  if (libraries_agree && odd.library->version == module.disk_version) {
    if (module.predates_boot) {
      return finding(
          "driver.stale_initramfs",
          fmt::format("Driver {} was installed before this boot, but {} was loaded instead.",
                      module.disk_version, loaded),
          lines);
    }
    return finding("driver.reboot_needed",
                   fmt::format("The driver on disk is {}, but {} is still loaded.",
                               module.disk_version, loaded),
                   lines);
  }
  if (std::ranges::count(*odd.copies, loaded, &LibraryCopy::version) > 0) {
    return finding(
        "driver.library_shadowed",
        fmt::format(
            "A library of version {} is found before the one that matches the kernel module, {}.",
            odd.library->version, loaded),
        lines + search_lines(*odd.library, *odd.copies));
  }
  const std::string summary =
      fmt::format("The kernel module is version {}, but a driver library is version {}.", loaded,
                  odd.library->version);
  const bool reboot_could_help = libraries_agree && module.disk_version.empty() &&
                                 (!module.disk_visible || !module.path.empty());
  return finding(reboot_could_help ? "driver.mismatch" : "driver.packages_mixed", summary,
                 lines + search_lines(*odd.library, *odd.copies));
}

std::optional<Finding> judge_firmware(const Result& result) {
  const Node& node = result.node;
  const KernelModule& module = node.system.module;
  bool running = cuda_works(result);
  for (const Gpu& gpu : result.gpus) {
    running = running || gpu.firmware == node.kernel_module_version;
    if (gpu.firmware.empty() || gpu.firmware == node.kernel_module_version ||
        node.nvml.version == gpu.firmware)
      continue;
    return finding("driver.firmware",
                   fmt::format("A GPU runs firmware {}, but the kernel module is {}.", gpu.firmware,
                               node.kernel_module_version),
                   {"at " + gpu.pci_bus_id});
  }
  if (module.disk_version.empty() || module.firmware.empty() ||
      std::ranges::count(module.firmware, module.disk_version) > 0)
    return std::nullopt;
  const Finding missing = finding(
      "driver.firmware",
      fmt::format("The firmware for kernel module {} is not installed.", module.disk_version),
      {"/lib/firmware/nvidia has " + join(module.firmware, ", ")});
  // The proprietary module can do without it.
  return module.open && !running ? missing : with_effect(missing, Effect::warn);
}

/// It shows only when a program brings PTX, and then as a crash.
std::optional<Finding> judge_ptx_compiler(const Node& node) {
  const std::vector<LibraryCopy>& copies = node.system.jit_copies;
  const std::string& wanted = node.libcuda.version;
  if (copies.empty() || wanted.empty() || copies.front().version.empty() ||
      copies.front().version == wanted)
    return std::nullopt;
  return finding(
      "driver.ptx_compiler",
      fmt::format("libcuda {} would load the PTX compiler of driver {}.", wanted,
                  copies.front().version),
      {library_line("libcuda", node.libcuda), "PTX compiler: " + copy_text(copies.front())});
}

/// An import has no libraries to look at. A mismatch in its log stands until the module is loaded
/// anew, or nvidia-smi is seen to work.
Findings logged_mismatch(const Result& result) {
  const Node& node = result.node;
  const Strings log = log_lines(node, {EventKind::api_mismatch});
  if (log.empty()) return unseen("The imported files do not show the driver's libraries.");
  const bool is_over = has_content(result, Content::nvidia_smi) ||
                       std::ranges::any_of(node.system.log.events, [](const LogEvent& event) {
                         return event.kind == EventKind::api_mismatch && event.reloaded_since;
                       });
  if (is_over)
    return {finding(
        "driver.mismatch_logged",
        "Since this boot, a program has used driver libraries that do not match the kernel module.",
        log)};
  return {finding("driver.mismatch",
                  "The driver's libraries and its kernel module are of different versions.", log)};
}

Findings assess_consistency(const Evidence& evidence) {
  const Result& result = evidence.result;
  if (is_import(result.run)) return logged_mismatch(result);
  const Node& node = result.node;
  const std::string& loaded = node.kernel_module_version;
  if (node.system.wsl) return not_applicable("Under WSL, the versions are expected to differ.");
  if (loaded.empty()) return not_applicable("The kernel module's version cannot be read.");
  Findings findings;
  std::vector<Part> parts;
  if (uses_compat(node)) {
    findings.push_back(judge_compat(result));
  } else if (!node.libcuda.version.empty()) {
    parts.push_back({.library = &node.libcuda, .copies = &node.system.libcuda_copies});
  }
  if (!node.nvml.version.empty())
    parts.push_back({.library = &node.nvml, .copies = &node.system.nvml_copies});
  for (const Part& part : parts) {
    if (part.library->version == loaded || part.library->init_code == 0) continue;
    findings.push_back(cause_of_mismatch(node, parts, part));
    return findings;
  }
  if (const std::string& on_disk = node.system.module.disk_version;
      !on_disk.empty() && on_disk != loaded) {
    findings.push_back(with_effect(
        finding("driver.packages_mixed",
                fmt::format(
                    "The next boot will load kernel module {}, but the libraries are version {}.",
                    on_disk, loaded),
                version_lines(node)),
        Effect::warn));
  } else if (auto firmware = judge_firmware(result)) {
    findings.push_back(std::move(*firmware));
  }
  if (auto compiler =
          worst_effect(findings) == Effect::info ? judge_ptx_compiler(node) : std::nullopt) {
    findings.push_back(std::move(*compiler));
  }
  if (const Strings log = log_lines(node, {EventKind::api_mismatch});
      !log.empty() && findings.empty()) {
    const Finding logged = finding(
        "driver.mismatch_logged",
        "Since this boot, a program has used driver libraries that do not match the kernel module.",
        log);
    findings.push_back(cuda_works(result) ? with_effect(logged, Effect::info) : logged);
  }
  return findings;
}

}  // namespace

Descriptor consistency() {
  return gate(
      {.purpose = "The loaded kernel module, its file on disk, the libraries and the firmware have "
                  "the same version.",
       .method = "Compares their full versions. Which one differs shows whether the cause is a "
                 "pending reboot, mixed packages, a stray library or forward compatibility.",
       .blocked_by = Strings{"driver.binding", "driver.module", "driver.libraries"},
       .imports = {Content::kernel_log, Content::bug_report},
       .assess = assess_consistency});
}

}  // namespace gpuvet::driver
