#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int system_not_ready = 802;
constexpr int driver_mismatch = 803;
constexpr int compat_unsupported = 804;

Finding no_gpu(const Node& node, Strings lines) {
  const auto visible = node.environment.find("CUDA_VISIBLE_DEVICES");
  if (visible != node.environment.end()) {
    return finding(
        "driver.gpus_hidden",
        fmt::format("CUDA sees no GPU, with CUDA_VISIBLE_DEVICES='{}'.", visible->second),
        std::move(lines));
  }
  if (!node.pci_gpus.empty() && node.kernel_module_version.empty()) {
    return finding("driver.missing", "The driver's kernel module is not loaded.", std::move(lines));
  }
  return finding("driver.no_gpu", "CUDA sees no GPU.", std::move(lines));
}

Finding failed_start(const Node& node, int code) {
  Strings lines = what_exists(node);
  lines.insert(lines.begin(), trim(fmt::format("cuInit returned {} {}", code, node.libcuda.error)));
  switch (code) {
    case no_device:
    case invalid_device:
      return no_gpu(node, std::move(lines));
    case system_not_ready:
      return finding("driver.fabric_not_ready", "The NVLink fabric is not ready.",
                     std::move(lines));
    case driver_mismatch:
    case compat_unsupported:
      return finding("driver.mismatch", "libcuda does not fit the kernel module.",
                     std::move(lines));
    default:
      return finding("driver.init_failed", "CUDA does not start.", std::move(lines));
  }
}

Findings assess(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (node.probe_stop) return {finding_from(*node.probe_stop)};
  if (!node.lost_gpus.empty()) {
    Strings lines;
    for (const int index : node.lost_gpus) lines.push_back(fmt::format("NVML's GPU {}", index));
    return {finding("gpu.lost", "A GPU has fallen off the bus.", std::move(lines))};
  }
  if (node.libcuda.init_code != 0) return {failed_start(node, node.libcuda.init_code.value_or(-1))};
  if (!evidence.result.gpus.empty()) return {};
  if (node.libcuda.error.empty()) return {no_gpu(node, what_exists(node))};
  return {finding("driver.init_failed", "CUDA starts, but cannot describe its GPUs.",
                  {node.libcuda.error})};
}

}  // namespace

Descriptor init() {
  return {.purpose = "CUDA starts and finds a GPU.",
          .method = "Calls cuInit and lists the GPUs, in a process with a deadline.",
          .level = Level::quick,
          .kind = Kind::node_gate,
          .assess = assess};
}

}  // namespace gpuvet::driver
