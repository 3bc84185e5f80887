#include <fmt/format.h>

#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

Finding no_gpu(const Node& node, Strings lines) {
  const auto visible = node.environment.find("CUDA_VISIBLE_DEVICES");
  if (visible == node.environment.end())
    return finding("driver.no_gpu", "CUDA sees no GPU.", std::move(lines));
  return finding("driver.gpus_hidden",
                 fmt::format("CUDA sees no GPU, with CUDA_VISIBLE_DEVICES='{}'.", visible->second),
                 std::move(lines));
}

/// For when no earlier check has found the cause.
Finding failed_start(const Evidence& evidence, int code) {
  const Node& node = evidence.result.node;
  const Strings lines =
      Strings{trim(fmt::format("cuInit returned {} {}", code, node.libcuda.error))} +
      what_exists(node) + log_lines(node, {EventKind::api_mismatch, EventKind::adapter_failed});
  const auto& known = driver_facts().init_errors;
  const auto error = std::ranges::find(known, code, &InitError::code);
  if (error == known.end()) return finding("driver.init_failed", "CUDA does not start.", lines);
  if (error->finding == "driver.no_gpu") return no_gpu(node, lines);
  const std::string summary = fmt::format("CUDA does not start: {}.", error->meaning);
  if (error->finding == "driver.fabric_not_ready")
    return fabric_not_ready(evidence, summary, lines);
  return finding(error->finding, summary, lines);
}

Finding refused_gpu(const std::string& index, int code) {
  const Strings lines{fmt::format("NVML's GPU {}: error {}", index, code)};
  switch (code) {
    case 8:
      return finding("driver.no_power", "A GPU's power cables are not connected.", lines);
    case 11:
      return finding("driver.no_interrupts", "The kernel gets no interrupts from a GPU.", lines);
    case 16:
      return finding("health.reset_required", "The driver says that the GPU needs a reset.", lines);
    default:
      return finding("driver.adapter_failed", "The driver cannot initialise a GPU.", lines);
  }
}

/// An import has only nvidia-smi's words for it.
Finding from_nvidia_smi(const Result& result) {
  const Node& node = result.node;
  const auto says = [&](const char* words) { return contains(lower_case(node.nvml.error), words); };
  Strings lines{"nvidia-smi: " + node.nvml.error};
  if (!node.kernel_module_version.empty())
    lines.push_back("kernel module: " + node.kernel_module_version);
  if (says("device handle")) return lost_gpu(node, {});
  if (says("version mismatch"))
    return finding("driver.mismatch", "NVML and the kernel module are of different versions.",
                   lines);
  if (says("insufficient permissions") || says("blocked by the operating system"))
    return with_effect(
        finding("driver.device_denied", "nvidia-smi was denied access to the GPUs.", lines),
        Effect::error);
  if (says("no devices were found"))
    return finding("driver.no_gpu", "nvidia-smi finds no GPU.", lines);
  if ((says("couldn't communicate") || says("not loaded")) && !is_module_loaded(result))
    return finding("driver.module_not_loaded", "nvidia-smi cannot reach the driver.", lines);
  return finding("driver.init_failed", "nvidia-smi cannot start the driver.", lines);
}

Finding after_earlier_gates(Finding found, const Evidence& evidence) {
  for (const Record& record : evidence.result.checks) {
    if (record.id == evidence.record.id) break;
    if (record.status == Status::fail && found.code != "gpu.lost") {
      found.caused_by = record.id;
      break;
    }
  }
  return found;
}

Findings assess_init(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (is_import(evidence.result.run))
    return {after_earlier_gates(from_nvidia_smi(evidence.result), evidence)};
  if (!node.lost_gpus.empty()) {
    Strings lines;
    for (const int index : node.lost_gpus) lines.push_back(fmt::format("NVML's GPU {}", index));
    return {lost_gpu(node, lines)};
  }
  Findings refusals;
  for (const auto& [index, code] : node.refused_gpus) refusals.push_back(refused_gpu(index, code));
  if (!refusals.empty()) return refusals;
  if (node.nvml.init_code == nvml_version_mismatch && node.kernel_module_version.empty()) {
    return {finding("driver.mismatch", "NVML and the kernel module are of different versions.",
                    what_exists(node))};
  }
  if (node.libcuda.init_code != 0)
    return {failed_start(evidence, node.libcuda.init_code.value_or(-1))};
  if (cuda_works(evidence.result)) return {};
  if (node.libcuda.error.empty()) return {no_gpu(node, what_exists(node))};
  return {finding("driver.init_failed",
                  "CUDA starts, but cannot report the properties of its GPUs.",
                  {node.libcuda.error})};
}

}  // namespace

Descriptor init() {
  return gate({.purpose = "CUDA starts and finds a GPU.",
               .method = "Calls cuInit and lists the GPUs. It creates no context.",
               .always_blocks = true,
               .imports = {Content::nvidia_smi_error},
               .requirements = {.live = true},
               .assess = assess_init});
}

}  // namespace gpuvet::driver
