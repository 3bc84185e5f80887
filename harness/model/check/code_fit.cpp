#include "harness/model/check/code_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuvet {
namespace {

/// PTX serves all that is later.
bool ptx_serves(const std::vector<int>& ptx, const Gpu& gpu) {
  return std::ranges::any_of(ptx, [&](int each) { return each <= capability(gpu); });
}

std::string capabilities_text(const std::vector<int>& capabilities) {
  Strings texts;
  for (const int each : capabilities) texts.push_back(capability_text(each));
  return texts.empty() ? "none" : join(texts, ", ");
}

}  // namespace

CodeFit CompiledCode::fit(const Gpu& gpu, const std::string& driver_cuda_version) const {
  // Machine code serves the later minor versions of its major one.
  const int wanted = capability(gpu);
  if (std::ranges::any_of(machine_code,
                          [&](int each) { return each / 10 == wanted / 10 && each <= wanted; })) {
    return CodeFit::machine_code;
  }
  const bool driver_compiles_it = compare_versions(driver_cuda_version, cuda_version) >= 0;
  return driver_compiles_it && ptx_serves(ptx, gpu) ? CodeFit::ptx : CodeFit::none;
}

Strings CompiledCode::listing() const {
  return {"machine code: " + capabilities_text(machine_code), "PTX: " + capabilities_text(ptx)};
}

Strings CompiledCode::evidence(const Gpu& gpu, const std::string& driver_cuda_version) const {
  Strings lines = listing();
  if (fit(gpu, driver_cuda_version) == CodeFit::none && ptx_serves(ptx, gpu)) {
    lines.push_back(fmt::format("the PTX needs a driver for CUDA {}; found one for CUDA {}",
                                cuda_version, driver_cuda_version));
  }
  return lines;
}

}  // namespace gpuvet
