#include "suites/bandwidth/transfers.hpp"

#include "suites/bandwidth/link.hpp"
#include "suites/bandwidth/slow_copies.hpp"
#include "suites/catalogue.hpp"

/// Copies between host and device: each direction by each means.
namespace gpuvet::bandwidth {
namespace {

int count_of(Direction direction) {
  return direction == Direction::both ? 2 : 1;
}

double one_way_rate(const Evidence& evidence, Direction direction) {
  return metric_value(evidence.record, "rate") / count_of(direction);
}

Finding explain_slow(const Evidence& evidence, Direction direction) {
  Finding cause = explain_slow_copy(evidence, one_way_rate(evidence, direction));
  if (direction == Direction::both && cause.code != "link.degraded" &&
      variable("CUDA_LAUNCH_BLOCKING", evidence.result.node.environment) == "1") {
    return finding("environment.launch_blocking",
                   "CUDA_LAUNCH_BLOCKING=1 keeps copies from overlapping.");
  }
  return cause;
}

Descriptor transfer(Direction direction, CopyMethod method, const char* purpose) {
  constexpr std::array methods{
      "Times single copies of 512 MiB of pinned memory by cudaMemcpyAsync, and verifies each.",
      "Times a kernel that loads and stores 512 MiB of pinned memory, and verifies each copy.",
      "Times single copies of 64 MiB of pageable memory by cudaMemcpyAsync, and verifies each. The "
      "rate depends on the CPU, so it has no physical limit."};
  Descriptor check{
      .purpose = purpose,
      .method = methods.at(static_cast<std::size_t>(method)),
      .execution = {.uses_host_link = true, .in_rounds = true},
      .metrics = {{.name = "rate",
                   .unit = "GB/s",
                   .counts = direction == Direction::both ? "bytes copied, both directions added"
                                                          : "bytes copied"}},
      .explain_low = [=](const Evidence& seen) { return explain_slow(seen, direction); }};
  if (direction == Direction::both) check.method += " Half goes each way.";
  if (method != CopyMethod::pageable) {
    check.metrics.front().limit = [=](const Evidence& seen) {
      return link_limit(seen, count_of(direction), one_way_rate(seen, direction));
    };
    check.host_load = [=](const Evidence& seen) {
      return host_load(seen, one_way_rate(seen, direction));
    };
  }
  if (is_principal(direction, method)) {
    check.method +=
        " Each copy is queued as 16 slices, which are also timed, as is one CPU's copy within host "
        "memory.";
    check.version = 2;
    check.metrics.push_back({.name = "unhindered",
                             .unit = "GB/s",
                             .counts = "bytes copied; the 90th percentile of the slices",
                             .limit = check.metrics.front().limit});
    check.level = Level::quick;
    check.injects = {"copy-corruption"};
  }
  return check;
}

}  // namespace

Descriptor host_to_device() {
  return transfer(Direction::to_device, CopyMethod::copy_engine,
                  "The bandwidth of copies from pinned host memory to the GPU.");
}

Descriptor device_to_host() {
  return transfer(Direction::to_host, CopyMethod::copy_engine,
                  "The bandwidth of copies from the GPU to pinned host memory.");
}

Descriptor both_ways() {
  Descriptor check = transfer(Direction::both, CopyMethod::copy_engine,
                              "The bandwidth of pinned copies in both directions at once.");
  check.requirements.inapplicable = [](const Gpu& gpu) {
    return gpu.copy_engines < 2 ? "The GPU has one copy engine." : "";
  };
  return check;
}

Descriptor host_to_device_kernel() {
  return transfer(Direction::to_device, CopyMethod::kernel, "How fast a kernel reads host memory.");
}

Descriptor device_to_host_kernel() {
  return transfer(Direction::to_host, CopyMethod::kernel, "How fast a kernel writes host memory.");
}

Descriptor both_ways_kernel() {
  return transfer(Direction::both, CopyMethod::kernel,
                  "How fast a kernel reads and writes host memory at once.");
}

Descriptor host_to_device_pageable() {
  return transfer(Direction::to_device, CopyMethod::pageable,
                  "The bandwidth of copies from pageable host memory to the GPU.");
}

Descriptor device_to_host_pageable() {
  return transfer(Direction::to_host, CopyMethod::pageable,
                  "The bandwidth of copies from the GPU to pageable host memory.");
}

}  // namespace gpuvet::bandwidth
