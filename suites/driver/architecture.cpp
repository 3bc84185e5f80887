#include <fmt/format.h>

#include "harness/model/check/code_fit.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::driver {
namespace {

Findings assess_architecture(const Evidence& evidence) {
  const auto code = CompiledCode::of(evidence.result.tool);
  const std::string& driver = evidence.result.node.driver_cuda_version;
  const CodeFit fit = code.fit(evidence.gpu, driver);
  if (fit == CodeFit::machine_code) return {};
  const Strings lines = code.evidence(evidence.gpu, driver);
  if (fit == CodeFit::ptx) {
    return {finding("build.ptx_only",
                    "This build has only PTX for this GPU, so the driver compiles the kernels.",
                    lines)};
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
          .execution = {.gate = true},
          .always_blocks = true,
          .requirements = {.live = true},
          .assess = assess_architecture,
          .note = [](const Evidence& seen) {
            return "compute capability " + seen.gpu.compute_capability;
          }};
}

}  // namespace gpuvet::driver
