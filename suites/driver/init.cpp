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
Finding failed_start(const Node& node, int code) {
  const Strings lines =
      Strings{trim(fmt::format("cuInit returned {} {}", code, node.libcuda.error))} +
      what_exists(node) + log_lines(node, {EventKind::api_mismatch, EventKind::adapter_failed});
  const auto& known = driver_facts().init_errors;
  const auto error = std::ranges::find(known, code, &InitError::code);
  if (error == known.end()) return finding("driver.init_failed", "CUDA does not start.", lines);
  if (error->finding == "driver.no_gpu") return no_gpu(node, lines);
  return finding(error->finding, fmt::format("CUDA does not start: {}.", error->meaning), lines);
}

Findings assess_init(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (!node.lost_gpus.empty()) {
    Strings lines;
    for (const int index : node.lost_gpus) lines.push_back(fmt::format("NVML's GPU {}", index));
    return {lost_gpu(node, lines)};
  }
  if (node.nvml.init_code == nvml_version_mismatch && node.kernel_module_version.empty()) {
    return {finding("driver.mismatch", "NVML and the kernel module are of different versions.",
                    what_exists(node))};
  }
  if (node.libcuda.init_code != 0) return {failed_start(node, node.libcuda.init_code.value_or(-1))};
  if (cuda_works(evidence.result)) return {};
  if (node.libcuda.error.empty()) return {no_gpu(node, what_exists(node))};
  return {finding("driver.init_failed", "CUDA starts, but cannot describe its GPUs.",
                  {node.libcuda.error})};
}

}  // namespace

Descriptor init() {
  return gate({.purpose = "CUDA starts and finds a GPU.",
               .method = "Calls cuInit and lists the GPUs. It creates no context.",
               .always_blocks = true,
               .requirements = {.live = true},
               .assess = assess_init});
}

}  // namespace gpuvet::driver
