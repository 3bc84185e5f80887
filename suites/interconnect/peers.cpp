#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/interconnect/slow_paths.hpp"
#include "suites/interconnect/topology.hpp"

/// The peer matrix. Each GPU's record holds its row.
namespace gpuvet::interconnect {
namespace {

/// The median figure is held against the median limit, where every path has one.
std::optional<Limit> median_limit(const Evidence& evidence, const std::string& metric) {
  std::multimap<double, Limit> limits;
  for (const PeerPath& path : evidence.record.paths) {
    if (path.figures.empty()) continue;
    const auto limit = path_limit(evidence, evidence.gpu, path, metric);
    if (!limit) return std::nullopt;
    limits.emplace(limit->peak, *limit);
  }
  if (limits.empty()) return std::nullopt;
  Limit middle = std::next(limits.begin(), std::ssize(limits) / 2)->second;
  middle.ceiling = limits.rbegin()->second.ceiling;
  return middle;
}

/// "GPU 2, GPU 5", for the far ends of the paths that `wanted` picks.
std::string far_ends(const Evidence& evidence,
                     const std::function<bool(const PeerPath&, const Gpu&)>& wanted) {
  Strings ends;
  for (const PeerPath& path : evidence.record.paths) {
    const Gpu* other = far_end(evidence.result, path);
    if (other != nullptr && wanted(path, *other))
      ends.push_back(fmt::format("GPU {}", other->index));
  }
  return join(ends, ", ");
}

Findings assess_peers(const Evidence& evidence) {
  const std::string refused = far_ends(evidence, [&](const PeerPath& path, const Gpu& other) {
    return !path.direct && nvlinks_between(evidence, evidence.gpu, other) > 0;
  });
  if (refused.empty()) return slow_paths(evidence, evidence.record.id, evidence.gpu);
  return {finding("peer.no_access",
                  "The GPUs are connected by NVLink, but CUDA gives no peer access.",
                  {fmt::format("from GPU {} to {}", evidence.gpu.index, refused)})};
}

Finding name_lost_paths(const Evidence& evidence, Finding wrong) {
  const std::string senders =
      far_ends(evidence, [](const PeerPath& path, const Gpu&) { return path.lost; });
  if (senders.empty()) return wrong;
  return finding("peer.data_lost", "Copies between GPUs report success, but nothing arrives.",
                 {fmt::format("from {} to GPU {}", senders, evidence.gpu.index), wrong.summary});
}

std::string peers_note(const Evidence& evidence) {
  if (evidence.result.run.loopback) return "the GPU as its own peer";
  const std::vector<PeerPath>& paths = evidence.record.paths;
  const auto indirect = std::ranges::count(paths, false, &PeerPath::direct);
  return "the median of " + count_text(paths.size(), "path") +
         (indirect > 0 ? fmt::format("; {} without peer access", indirect) : "");
}

MetricSpec path_rate(const char* name, const char* counts) {
  return {.name = name,
          .unit = "GB/s",
          .counts = fmt::format("{}; the median over the other GPUs", counts),
          .limit = [=](const Evidence& seen) { return median_limit(seen, name); },
          .floors_assessed = true};
}

Descriptor peer_matrix(Descriptor check, const char* latency_counts) {
  check.injects = {"copy-corruption"};
  check.metrics = {
      path_rate("rate", "bytes that this GPU writes to another"),
      path_rate("fetch", "bytes that this GPU reads from another"),
      path_rate("both_ways", "bytes that two GPUs write to each other at once"),
      {.name = "latency", .unit = "us", .better = Better::lower, .counts = latency_counts}};
  check.assess = assess_peers;
  check.explain_wrong = name_lost_paths;
  check.note = peers_note;
  return across_gpus(std::move(check));
}

}  // namespace

Descriptor peer_copy() {
  return peer_matrix(
      {.purpose =
           "Copies between each pair of GPUs are correct, and run at the speed of their links.",
       .method = "Copy engines move 256 MiB each way and both ways, and the receiver verifies each "
                 "copy. Each path is compared with the rate of its active NVLinks or PCIe links, "
                 "and with other paths of the same kind."},
      "one of 64 queued copies of 512 bytes");
}

Descriptor peer_kernel() {
  return peer_matrix(
      {.purpose = "A kernel's loads and stores reach each other GPU, at their links' speed.",
       .method = "As interconnect.peer_copy, by a kernel, for the pairs that have peer access."},
      "one load in a chain through the other GPU's memory");
}

}  // namespace gpuvet::interconnect
