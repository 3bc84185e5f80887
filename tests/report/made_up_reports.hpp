#pragma once

#include <random>

#include "harness/analysis/cluster/cluster.hpp"
#include "tests/compare/made_up.hpp"

/// Made-up nodes and clusters of the sizes that users have, from one real GPU's result.
namespace gpuvet::analysis {

/// With every check of the standard level. The GPUs' rates differ by a few tenths of a percent.
inline Result made_up_full_node(const std::string& name, int gpus, std::mt19937& random) {
  Result node = made_up_node(name, gpus, {"*"});
  std::erase_if(node.checks,
                [](const Record& each) { return each.id.starts_with("interconnect"); });
  node.run.skip = {"interconnect.*"};
  for (Gpu& gpu : node.gpus) {
    gpu.uuid = fmt::format("GPU-{:08x}-0000-0000-0000-000000000000", random());
    gpu.name = "Made-up NVIDIA H200 141GB";
  }
  std::normal_distribution noise(1.0, 0.002);
  for (Record& record : node.checks) {
    const double factor = noise(random);
    for (Metric& metric : record.metrics) metric.value *= metric.unit.ends_with("/s") ? factor : 1;
  }
  return node;
}

/// The memory of GPU 3 is slow, and GPU 5 is hot.
inline Result made_up_eight_gpus(bool is_faulty = true) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same node each time.
  std::mt19937 random(1);
  Result node = made_up_full_node("node017", 8, random);
  if (!is_faulty) return judged(std::move(node));
  for (auto* health : {&node.gpus[5].health, &node.gpus[5].health_after}) {
    if (*health) (*health)->set(Reading::temperature_c, 79);
  }
  return judged(scaled(std::move(node), read, 0.6, 3));
}

/// Nodes of one GPU each. Node 7 has slow memory, node 9 slow GEMMs, and node 12 only errors.
inline Corpus made_up_fleet(int nodes, Pool& pool) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same fleet each time.
  std::mt19937 random(1);
  Corpus corpus{.from_folder = true};
  for (int number = 0; number < nodes; ++number) {
    Result node = made_up_full_node(fmt::format("node{:03}", number), 1, random);
    if (number == 7) node = scaled(std::move(node), "bandwidth.device_[rwct]*", 0.9);
    if (number == 9) node = scaled(std::move(node), "compute.gemm_*", 0.85);
    if (number == 12) {
      for (Record& record : node.checks) record.status = Status::error;
      node.verdict = Verdict::incomplete;
    }
    corpus.runs.push_back(digest_of(node, node.node.hostname + ".json", pool));
  }
  return corpus;
}

/// Every hundredth node has a bad port.
inline Cluster made_up_cluster(std::size_t nodes, int rails) {
  Cluster cluster{.started = "2027-01-01T00:00:00Z", .engine = "slurm", .verdict = Verdict::fail};
  for (std::size_t number = 0; number < nodes; ++number) {
    ClusterNode& node = cluster.nodes.emplace_back(ClusterNode{
        .hostname = fmt::format("gpu-rack{:02}-node{:03}", number / 8, number), .gpus = 8});
    node.verdict = number % 100 == 3 ? Verdict::fail : Verdict::pass;
    for (int rail = 0; rail < rails; ++rail) {
      RailOutcome& port = node.rails.emplace_back();
      port.rail = rail;
      port.send_gb_s = port.receive_gb_s = 48.6;
    }
    if (node.verdict == Verdict::fail) node.rails.back().cause = RailCause::unreachable;
  }
  return cluster;
}

}  // namespace gpuvet::analysis
