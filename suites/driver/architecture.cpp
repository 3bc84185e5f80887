#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::driver {
namespace {

std::string listed(const std::vector<int>& capabilities) {
  Strings texts;
  for (const int each : capabilities) texts.push_back(capability_text(each));
  return texts.empty() ? "none" : join(texts, ", ");
}

Findings assess(const Evidence& evidence) {
  const Tool& tool = evidence.result.tool;
  const int wanted = capability(evidence.gpu);
  // Machine code serves the later minor versions of its major one; PTX serves all that is later.
  if (std::ranges::any_of(tool.architectures, [&](int built) {
        return built / 10 == wanted / 10 && built <= wanted;
      })) {
    return {};
  }
  Strings lines{"machine code: " + listed(tool.architectures),
                "PTX: " + listed(tool.ptx_architectures)};
  if (std::ranges::any_of(tool.ptx_architectures, [&](int built) { return built <= wanted; })) {
    const std::string& driver = evidence.result.node.driver_cuda_version;
    if (compare_versions(driver, tool.cuda_toolkit) >= 0) {
      return {finding("build.ptx_only", "The driver compiles this build's kernels for this GPU.",
                      lines)};
    }
    lines.push_back(fmt::format("the PTX needs a driver for CUDA {}; found one for CUDA {}",
                                tool.cuda_toolkit, driver));
  }
  return {finding("build.no_code",
                  fmt::format("This build has no code for compute capability {}.",
                              evidence.gpu.compute_capability),
                  lines)};
}

}  // namespace

Descriptor architecture() {
  return {.purpose = "This build has code for the GPU.",
          .method = "Compares the GPU's compute capability with the architectures compiled in.",
          .level = Level::quick,
          .kind = Kind::gpu_gate,
          .assess = assess,
          .note = [](const Evidence& seen) {
            return "compute capability " + seen.gpu.compute_capability;
          }};
}

}  // namespace gpuvet::driver
