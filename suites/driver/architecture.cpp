#include <fmt/format.h>

#include "harness/check/code_fit.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::driver {
namespace {

Findings assess_architecture(const Evidence& evidence) {
  const Tool& tool = evidence.result.tool;
  const int wanted = capability(evidence.gpu);
  if (machine_code_serves(tool.architectures, wanted)) return {};
  Strings lines = code_lines(tool.architectures, tool.ptx_architectures);
  if (ptx_serves(tool.ptx_architectures, wanted)) {
    const std::string& driver = evidence.result.node.driver_cuda_version;
    if (compare_versions(driver, tool.cuda_toolkit) >= 0) {
      return {finding("build.ptx_only", "The driver compiles this build's kernels for this GPU.",
                      lines)};
    }
    lines.push_back(fmt::format("the PTX needs a driver for CUDA {}; found one for CUDA {}",
                                tool.cuda_toolkit, driver));
  }
  const Finding misfit = finding("build.no_code",
                                 fmt::format("This build has no code for compute capability {}.",
                                             evidence.gpu.compute_capability),
                                 lines);
  // `doctor` runs no kernel.
  return {evidence.result.run.command.empty() ? misfit : with_effect(misfit, Effect::info)};
}

}  // namespace

Descriptor architecture() {
  return {.purpose = "This build has code for the GPU.",
          .method = "Compares the GPU's compute capability with the architectures compiled in.",
          .level = Level::quick,
          .kind = Kind::gpu_gate,
          .always_blocks = true,
          .requirements = {.live = true},
          .assess = assess_architecture,
          .note = [](const Evidence& seen) {
            return "compute capability " + seen.gpu.compute_capability;
          }};
}

}  // namespace gpuvet::driver
