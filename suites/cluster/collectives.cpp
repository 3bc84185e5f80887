#include <fmt/format.h>

#include <limits>

#include "harness/base/pointers.hpp"
#include "harness/model/policy/known_model.hpp"
#include "suites/catalogue.hpp"
#include "suites/interconnect/topology.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::cluster {
namespace {

/// What joins the node's own GPUs, which a ring must pass too.
std::optional<Limit> limit_within_node(const Evidence& evidence) {
  return interconnect::collective_limit(evidence, pointers_to(evidence.result.gpus));
}

std::optional<Limit> sum_of_rails(const Evidence& evidence) {
  const Rails rails = network::rails_in(evidence);
  const RdmaStack stack = evidence.result.node.system.rdma.value_or(RdmaStack{});
  const bool is_direct =
      (stack.peermem || stack.dma_buf) && network_of(evidence.policy).gpudirect != false;
  // NVLink between trays is faster than any rail.
  Limit limit{.ceiling = std::numeric_limits<double>::infinity(),
              .basis = "the sum of " + count_text(rails.size(), "rail"),
              .link = is_direct ? "rdma" : "rdma_via_cpu"};
  for (const Rail& rail : rails) {
    limit.peak += rail.gpu_limit_gb_s;
    if (rail.port.nearness != Nearness::same_switch) limit.link = gpu_link_of(rail.port);
  }
  if (limit.peak <= 0) return std::nullopt;
  return limit;
}

std::optional<Limit> ring_limit(const Evidence& evidence) {
  // A ring gets this much of an H100's NVLinks.
  constexpr double ring_share = 0.82;
  auto limit = sum_of_rails(evidence);
  const auto within = limit_within_node(evidence);
  if (!within) return limit;
  if (!limit && KnownModel(evidence.result.gpus.front(), evidence.policy)[&GpuModel::switches] ==
                    Switches::in_rack)
    limit = {
        .peak = within->peak, .ceiling = std::numeric_limits<double>::infinity(), .link = "rdma"};
  if (!limit || limit->peak <= ring_share * within->peak) return limit;
  limit->peak = ring_share * within->peak;
  limit->basis = "a ring through " + within->basis;
  if (within->link == "pcie") limit->link = "rdma_via_cpu";
  return limit;
}

Findings assess_collectives(const Evidence& evidence) {
  const auto seen = detail_of<std::string>(evidence.record, lagging_detail);
  if (seen.empty()) return {};
  return {with_effect(
      finding("cluster.node_fails_collectives", "NCCL is slow when this node takes part.", {seen}),
      Effect::warn)};
}

MetricSpec collective_rate(const char* name, const char* counts,
                           std::optional<Limit> (*limit)(const Evidence&)) {
  return {.name = name, .unit = "GB/s", .counts = counts, .limit = limit, .floors_assessed = true};
}

}  // namespace

Descriptor collectives() {
  return {
      .purpose =
          "NCCL collectives across all healthy nodes give correct results, at the speed of the "
          "network.",
      .method =
          "Runs all-reduce and all-gather of up to 1 GiB in a ring, and all-to-all among up to 32 "
          "nodes. Every GPU verifies every word. If the whole group is slow, gives wrong data or "
          "hangs, pairs of nodes and then halves of the group are tested to find the cause. Needs "
          "libnccl.so.2.",
      .level = Level::quick,
      .opt_in = cluster_command,
      .execution = {.across_nodes = AcrossNodes::by_node},
      .deadline_seconds = 90,
      .injects = {"wrong-sum"},
      .metrics = {collective_rate("all_reduce",
                                  "bus bandwidth as in nccl-tests: bytes x 2 (ranks - 1) / ranks",
                                  ring_limit),
                  collective_rate("all_gather",
                                  "bus bandwidth as in nccl-tests: bytes x (ranks - 1) / ranks",
                                  ring_limit),
                  collective_rate("all_to_all", "the bytes that leave the node", sum_of_rails)},
      .assess = assess_collectives,
      .note = [](const Evidence& seen) {
        return fmt::format("among {} nodes", detail_of<std::int64_t>(seen.record, "nodes"));
      }};
}

}  // namespace gpuvet::cluster
