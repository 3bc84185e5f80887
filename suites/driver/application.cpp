#include <fmt/format.h>

#include "harness/model/check/code_fit.hpp"
#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"
#include "suites/driver/nvml_symbols.hpp"

namespace gpuvet::driver {
namespace {

Strings about(const Component& part) {
  Strings lines{part.path};
  if (part.uses_cuda) {
    lines.push_back(part.libcuda_copies.empty()
                        ? "it would find no libcuda"
                        : "it would load " + copy_text(part.libcuda_copies.front()));
  }
  return lines;
}

/// The newest CUDA of the libcuda that it would load, which may be another than the node's.
std::string cuda_offered(const Node& node, const Component& part) {
  if (part.libcuda_copies.empty() ||
      part.libcuda_copies.front().real_path == node.libcuda.real_path)
    return node.driver_cuda_version;
  return cuda_version_of_driver(part.libcuda_copies.front().version);
}

std::optional<Finding> wrong_libcuda(const Node& node, const Component& part) {
  if (part.libcuda_copies.empty())
    return finding("app.wrong_libcuda", part.name + " would find no libcuda.", about(part));
  const LibraryCopy& taken = part.libcuda_copies.front();
  const std::string& module = node.kernel_module_version;
  const bool is_compat =
      contains(taken.real_path, "compat") && compare_versions(taken.version, module) > 0;
  const bool misfit =
      !taken.version.empty() && !module.empty() && taken.version != module && !is_compat;
  // The node's own is judged by the other checks.
  if (taken.real_path == node.libcuda.real_path || (!taken.stub && !taken.damaged && !misfit))
    return std::nullopt;
  return finding(
      "app.wrong_libcuda",
      fmt::format("{} would load {}.", part.name,
                  taken.stub ? "a stub libcuda"
                             : "a libcuda that is damaged or does not match the kernel module"),
      about(part));
}

std::optional<Finding> driver_too_old(const Node& node, const Component& part) {
  const std::string offered = cuda_offered(node, part);
  // From CUDA 11 on, any driver of the same major version runs machine code.
  const bool by_major = compare_versions(part.cuda_version, "11") >= 0;
  const std::string needed = by_major ? split(part.cuda_version, '.').front() : part.cuda_version;
  if (offered.empty() || needed.empty() || compare_versions(offered, needed) >= 0)
    return std::nullopt;
  const Toolkit* toolkit = find_toolkit(part.cuda_version);
  return finding(
      "app.driver_too_old",
      fmt::format("{} was built for CUDA {}, but the driver, {}, supports CUDA {}.", part.name,
                  part.cuda_version, node.driver_version, offered),
      about(part) + (toolkit == nullptr ? Strings{}
                                        : Strings{fmt::format("it needs driver {} or later",
                                                              toolkit->least_driver)}));
}

CompiledCode code_of(const Component& part) {
  return {.machine_code = part.architectures,
          .ptx = part.ptx_architectures,
          .cuda_version = part.cuda_version};
}

std::optional<Finding> no_code(const Node& node, const Component& part, const Gpu& gpu) {
  const CompiledCode code = code_of(part);
  if (capability(gpu) == 0 || (code.machine_code.empty() && code.ptx.empty())) return std::nullopt;
  // A driver that is not known is not blamed.
  std::string offered = cuda_offered(node, part);
  if (offered.empty()) offered = part.cuda_version;
  const CodeFit fit = code.fit(gpu, offered);
  if (fit == CodeFit::machine_code) return std::nullopt;
  const Strings lines = about(part) + code.evidence(gpu, offered);
  if (fit == CodeFit::ptx) {
    return finding(
        "app.ptx_only",
        fmt::format(
            "The driver must compile {} from PTX for compute capability {} when it first starts.",
            part.name, gpu.compute_capability),
        lines);
  }
  const Finding found = finding("app.no_code",
                                fmt::format("{} has no code for this GPU's compute capability, {}.",
                                            part.name, gpu.compute_capability),
                                lines);
  // From files, the capability is a guess by the PCI id.
  return gpu.described_by == Describer::files ? with_effect(found, Effect::warn) : found;
}

Findings judge_component(const Result& result, const Component& part) {
  const Node& node = result.node;
  if (!part.uses_cuda)
    return {finding("app.no_cuda", part.name + " was built without CUDA.", about(part))};
  if (auto found = wrong_libcuda(node, part)) return {*found};
  if (auto found = driver_too_old(node, part)) return {*found};
  Findings findings;
  if (!part.missing_libraries.empty()) {
    findings.push_back(finding("app.library_missing",
                               fmt::format("{} needs {}, which the loader does not find.",
                                           part.name, join(part.missing_libraries, ", ")),
                               about(part)));
  }
  for (const Gpu& gpu : result.gpus) {
    if (auto found = no_code(node, part, gpu)) findings.push_back(std::move(*found));
  }
  if (!findings.empty()) return findings;
  Strings lines = about(part) + code_of(part).listing();
  if (std::ranges::none_of(result.gpus, capability))
    lines.emplace_back("no GPU's compute capability is known, so its code was not checked");
  return {
      finding("app.examined",
              fmt::format("No problem was found with {}, built for CUDA {}.", part.name,
                          part.cuda_version.empty() ? "of an unknown version" : part.cuda_version),
              lines)};
}

Findings assess_application(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (!node.system.application)
    return not_applicable("No program was given; use `doctor --app PATH`.");
  const Application& application = *node.system.application;
  if (application.components.empty() && application.nvml_bindings.empty()) {
    return {finding("app.nothing_known",
                    application.path + " has neither PyTorch, Caffe nor an NVML binding.")};
  }
  Findings findings;
  for (const Component& part : application.components) {
    std::ranges::move(judge_component(evidence.result, part), std::back_inserter(findings));
  }
  for (const std::string& binding : application.nvml_bindings) {
    if (auto found = judge_binding(node, binding)) findings.push_back(std::move(*found));
  }
  return findings;
}

}  // namespace

Descriptor application() {
  return {.purpose = "The program given with --app can run on this driver and these GPUs.",
          .method =
              "Reads the program and the libraries that it needs, to find their CUDA version, "
              "their device code and the libcuda that they would load. For a Python interpreter it "
              "reads the files of PyTorch, Caffe and the NVML bindings, without importing them.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_application};
}

}  // namespace gpuvet::driver
