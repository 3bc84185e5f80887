#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

Finding missing_libcuda(const Node& node) {
  const System& system = node.system;
  Strings lines = what_exists(node);
  if (!system.libcuda_copies.empty() && system.libcuda_copies.front().damaged) {
    return finding("driver.library_damaged",
                   "The first libcuda.so.1 on the loader's path is empty or damaged.",
                   search_lines({.real_path = system.libcuda_copies.front().real_path},
                                system.libcuda_copies));
  }
  for (const LibraryCopy& copy : system.libcuda_unreachable) {
    if (copy.stub || copy.damaged || contains(copy.real_path, "compat")) continue;
    return finding("driver.not_on_path",
                   "libcuda is installed, but not on the loader's search path.",
                   lines + Strings{"there is " + copy_text(copy)});
  }
  if (node.pci_gpus.empty() && node.kernel_module_version.empty() && !system.wsl) {
    return finding("driver.no_gpu", "This machine has no NVIDIA GPU and no NVIDIA driver.", lines);
  }
  if (system.container.empty())
    return finding("driver.missing", "The driver's libcuda.so.1 cannot be loaded.", lines);
  lines.push_back("this is a container: it has " + system.container);
  if (const auto granted = variable("NVIDIA_DRIVER_CAPABILITIES", node.environment);
      !granted.empty()) {
    lines.push_back("NVIDIA_DRIVER_CAPABILITIES=" + granted);
  }
  return finding("driver.container_without_gpu",
                 "The container was started without the host's driver.", lines);
}

Finding stub_libcuda(const Node& node) {
  Strings lines = Strings{library_line("libcuda", node.libcuda)} +
                  search_lines(node.libcuda, node.system.libcuda_copies);
  if (std::ranges::all_of(node.system.libcuda_copies, &LibraryCopy::stub)) {
    lines.emplace_back("there is no real libcuda later on the loader's path");
  }
  return finding("driver.stub",
                 node.libcuda.path + " is the CUDA toolkit's stub, which is only for linking.",
                 lines);
}

/// A Linux driver's files are named after its version, and WSL's are not.
bool is_linux_library(const Library& library) {
  return !library.version.empty() && contains(library.real_path, library.version) &&
         !contains(library.real_path, "/wsl/");
}

Findings assess_nvml(const Result& result) {
  const Node& node = result.node;
  const Library& nvml = node.nvml;
  // driver.consistency tells a mismatch's causes apart, and driver.init those of a driver that is
  // dead.
  if (nvml.init_code == 0 || nvml.init_code == nvml_version_mismatch) return {};
  const bool absent = nvml.path.empty() || nvml.stub;
  if (node.libcuda.init_code ? node.libcuda.init_code != 0 : !absent) return {};
  Strings lines{library_line("NVML", nvml)};
  if (nvml.stub) {
    lines = lines + Strings{"it is a stub"} + search_lines(nvml, node.system.nvml_copies);
  } else if (nvml.init_code) {
    lines.push_back(fmt::format("nvmlInit returned {}: {}", *nvml.init_code, nvml.error));
  }
  return {finding("driver.no_nvml",
                  "NVML does not work, so health, clocks and processes are unknown.", lines)};
}

Findings assess_libraries(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (node.libcuda.path.empty()) return {missing_libcuda(node)};
  if (node.libcuda.stub) return {stub_libcuda(node)};
  if (node.system.wsl && !cuda_works(evidence.result) && is_linux_library(node.libcuda)) {
    Strings lines = Strings{library_line("libcuda", node.libcuda)} +
                    search_lines(node.libcuda, node.system.libcuda_copies);
    for (const LibraryCopy& copy : node.system.libcuda_unreachable)
      lines.push_back("there is also " + copy_text(copy));
    return {finding("driver.wsl_shadowed",
                    "A Linux driver's libcuda is found before the one that WSL supplies.", lines)};
  }
  Findings findings = assess_nvml(evidence.result);
  if (const auto& stubs = node.system.unversioned_stubs; findings.empty() && !stubs.empty())
    findings.push_back(finding("driver.stub_on_path",
                               "The CUDA toolkit's stub libraries are on the loader's path.",
                               {copy_text(stubs.front())}));
  return findings;
}

std::string note_libraries(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  Strings versions;
  if (!node.libcuda.version.empty()) versions.push_back("libcuda " + node.libcuda.version);
  if (!node.nvml.version.empty()) versions.push_back("NVML " + node.nvml.version);
  return join(versions, ", ");
}

}  // namespace

Descriptor libraries() {
  return gate({.purpose = "The driver's libcuda and NVML load, and are not stubs.",
               .method = "Loads both as any program would, and follows the loader's search order "
                         "to show why each was chosen and which other copies it shadows.",
               .blocked_by = Strings{"driver.binding", "driver.module"},
               .assess = assess_libraries,
               .note = note_libraries});
}

}  // namespace gpuvet::driver
