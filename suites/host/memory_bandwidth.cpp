#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/host/rules.hpp"

namespace gpuvet::host {
namespace {

/// Each NUMA node's, under "node_N_gb_s", and how many CPUs read.
struct NodeRate {
  std::string name;
  double gb_s = 0;
  std::int64_t threads = 0;
};

std::vector<NodeRate> node_rates(const Record& record) {
  std::vector<NodeRate> rates;
  for (const auto& [key, value] : record.details) {
    if (!glob_matches("node_*_threads", key)) continue;
    const std::string name = split(key, '_').at(1);
    rates.push_back({.name = name,
                     .gb_s = detail_of<double>(record, "node_" + name + "_gb_s"),
                     .threads = detail_of<std::int64_t>(record, key)});
  }
  return rates;
}

Findings assess_bandwidth(const Evidence& evidence) {
  // One memory channel of DDR3 does better, and nodes that are built alike agree within a tenth.
  constexpr double least_gb_s = 2;
  constexpr double least_share = 0.7;
  const std::vector<NodeRate> rates = node_rates(evidence.record);
  Strings lines;
  for (const NodeRate& own : rates) {
    double best = 0;
    for (const NodeRate& other : rates) {
      if (other.threads == own.threads) best = std::max(best, other.gb_s);
    }
    if (own.gb_s >= std::max(least_gb_s, least_share * best)) continue;
    lines.push_back(fmt::format(
        "NUMA node {} reads at {} GB/s on {} CPUs{}", own.name, figure_text(own.gb_s), own.threads,
        best > own.gb_s ? "; another node reads at " + figure_text(best) : ""));
  }
  if (lines.empty()) return {};
  return {finding("host.memory_slow", "Host memory is slow.", lines)};
}

Finding blame_host(const Evidence& /*evidence*/, Finding wrong) {
  return finding("host.memory_wrong", "Host memory returned different data from what was written.",
                 std::move(wrong.evidence));
}

std::string note_bandwidth(const Evidence& evidence) {
  const auto unreached = detail_of<std::string>(evidence.record, "nodes_not_reached");
  return "the slowest of " + count_text(node_rates(evidence.record).size(), "NUMA node") +
         (unreached.empty() ? "" : "; this process may not use " + unreached);
}

}  // namespace

Descriptor memory_bandwidth() {
  return {.purpose =
              "The memory of each NUMA node holds data correctly, and is as fast as the other "
              "nodes' memory.",
          .method =
              "Up to 32 CPUs of each NUMA node write a pattern to 512 MiB of its memory, and then "
              "read and verify it. All nodes do so at once, while the GPUs are idle.",
          .execution = {.per_node = true, .worker_context = false},
          .metrics = {{.name = "rate",
                       .unit = "GB/s",
                       .counts = "bytes read in the best pass of the slowest node",
                       .assessed = true}},
          .assess = assess_bandwidth,
          .explain_wrong = blame_host,
          .note = note_bandwidth};
}

}  // namespace gpuvet::host
