#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/interconnect/slow_paths.hpp"
#include "suites/interconnect/topology.hpp"

namespace gpuvet::interconnect {
namespace {

std::vector<const Gpu*> members_of(const Evidence& evidence) {
  std::vector<const Gpu*> members;
  for (const Record* record : measured_records(evidence.result, evidence.record.id))
    members.push_back(gpu_of(evidence.result, *record));
  return members;
}

std::optional<Limit> all_reduce_limit(const Evidence& evidence) {
  auto limit = collective_limit(evidence, members_of(evidence));
  // A mesh of NVLinks lets the ring avoid the pairs that only PCIe joins.
  if (limit && limit->link == "pcie" && metric_value(evidence.record, "bus_rate") > limit->peak)
    return std::nullopt;
  // Switches that add by themselves halve the traffic that the figure assumes.
  if (limit) limit->ceiling *= 2;
  return limit;
}

/// All ranks wait for the slowest, so only the peer matrix can say which that is.
Finding explain_slow_all_reduce(const Evidence& evidence) {
  for (const Gpu* gpu : members_of(evidence)) {
    Findings causes = slow_paths(evidence, "interconnect.peer_copy", *gpu);
    if (causes.empty()) continue;
    causes.front().caused_by = "interconnect.peer_copy";
    return causes.front();
  }
  return finding(
      "nccl.slow", "All-reduce is slower than the links between the GPUs allow.",
      {fmt::format("NCCL {}, {}", detail_of<std::int64_t>(evidence.record, "nccl_version"),
                   detail_of<std::string>(evidence.record, "nccl_path"))});
}

/// For a log of nccl-tests, by its largest message.
std::optional<Limit> logged_limit(const Evidence& evidence) {
  constexpr std::int64_t large_bytes = std::int64_t{1} << 30U;
  const Record& record = evidence.record;
  const auto bytes = detail_of<std::int64_t>(record, "largest_bytes");
  const bool is_all_reduce = contains(record.id, "all_reduce");
  if (!detail_of<bool>(record, "on_one_board") || bytes < large_bytes / 16 ||
      !(is_all_reduce || any_glob_matches({"*all_gather*", "*reduce_scatter*"}, record.id)))
    return std::nullopt;
  auto limit = board_limit(evidence, detail_of<std::int64_t>(record, "ranks"));
  if (!limit) return std::nullopt;
  limit->ceiling *= 2;
  // The switches' own adding helps all-reduce alone.
  if (!is_all_reduce) limit->link = "nvlink";
  if (bytes < large_bytes) {
    limit->peak /= 2;
    limit->basis = "half of " + limit->basis + ", for messages under 1 GiB";
  }
  return limit;
}

Finding explain_slow_log(const Evidence& evidence) {
  Finding found =
      finding("nccl.slow", "NCCL is slower than these GPUs' NVLinks allow.",
              {fmt::format("{}, at {}", evidence.record.id,
                           bytes_text(static_cast<std::uint64_t>(
                               detail_of<std::int64_t>(evidence.record, "largest_bytes"))))});
  found.fix =
      "Run `gpuvet run --only 'interconnect.*'` on the node to find a slow link. " + found.fix;
  return found;
}

}  // namespace

Descriptor all_reduce() {
  return across_gpus(
      {.purpose =
           "An NCCL all-reduce over all GPUs is correct, and runs at the speed of their links.",
       .method = "All-reduces 1 GiB of random integers, and every GPU verifies every sum. Its "
                 "limit is that of the worst connected GPU. Needs libnccl.so.2.",
       .spoils_worker = true,
       .counterpart = Counterpart{.id = "imported.nccl_tests_*",
                                  .limit = logged_limit,
                                  .explain_low = explain_slow_log},
       .metrics = {{.name = "bus_rate",
                    .unit = "GB/s",
                    .counts = "bus bandwidth as in nccl-tests: bytes x 2 (ranks - 1) / ranks; with "
                              "one rank, the bytes",
                    .limit = all_reduce_limit}},
       .explain_low = explain_slow_all_reduce,
       .note = [](const Evidence& seen) { return count_text(members_of(seen).size(), "rank"); }});
}

}  // namespace gpuvet::interconnect
