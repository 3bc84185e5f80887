#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "harness/base/bus_id.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/statistics.hpp"
#include "harness/import/figures.hpp"
#include "harness/import/nccl_log.hpp"

namespace gpuvet {
namespace nccl_log {
namespace {

/// Older versions do not name it, but it shows in the columns, and in how the two rates differ.
std::string collective_of(const Run& run) {
  if (!run.collective.empty() || run.rows.empty())
    return run.collective.empty() ? "run" : run.collective;
  const Row& row = *std::ranges::max_element(run.rows, {}, &Row::bytes);
  const bool reduces = !row.operation.empty() && row.operation != "none";
  const bool has_root = !row.root.empty() && row.root != "-1";
  // These cannot be checked in place.
  const bool exchanges = row.checked == 1;
  const double ratio = row.bus_rates.front() / row.algorithm_rates.front();
  if (!std::isfinite(ratio) || ratio <= 0) return "run";
  if (std::abs(ratio - 1) > 0.003) {
    if (ratio > 1) return "all_reduce";
    if (has_root) return "gather_or_scatter";
    if (exchanges) return "alltoall";
    return reduces ? "reduce_scatter" : "all_gather";
  }
  if (has_root) return reduces ? "reduce" : "broadcast";
  return reduces && !exchanges && run.ranks.size() == 2 ? "all_reduce" : "sendrecv";
}

Strings hosts_of(const Run& run) {
  std::set<std::string> hosts;
  for (const Rank& rank : run.ranks) hosts.insert(rank.host);
  return {hosts.begin(), hosts.end()};
}

/// Each rank has a whole GPU of one model on one host, and all form one group.
bool is_on_one_board(const Run& run) {
  std::set<std::pair<std::int64_t, std::string>> devices;
  for (const Rank& rank : run.ranks) {
    const Rank& first = run.ranks.front();
    if (rank.host != first.host || rank.model != first.model || rank.group != first.group ||
        contains(rank.model, " MIG ") || !devices.emplace(rank.device, rank.bus).second)
      return false;
  }
  return !run.ranks.empty();
}

/// The largest first. Of a table of several types or operations, only the first one's.
std::vector<Metric> rates_by_size(const Run& run) {
  std::map<std::int64_t, std::vector<double>, std::greater<>> rates;
  for (const Row& row : run.rows) {
    if (row.type == run.rows.front().type && row.operation == run.rows.front().operation)
      std::ranges::copy(row.bus_rates, std::back_inserter(rates[row.bytes]));
  }
  constexpr std::size_t most_sizes = 100;
  std::vector<Metric> metrics;
  for (const auto& [bytes, samples] : rates) {
    // With two decimals, the small sizes have too few digits to compare.
    if (metrics.size() == most_sizes || (!metrics.empty() && median(samples) < 0.5)) break;
    metrics.push_back({.name = fmt::format("bus_rate_{}", bytes),
                       .unit = "GB/s",
                       .better = Better::higher,
                       .value = median(samples),
                       .samples = samples,
                       .counts = fmt::format("nccl-tests' busbw, for {}",
                                             bytes_text(static_cast<std::uint64_t>(bytes))),
                       .judged = false});
    if (metrics.size() == 1) metrics.front().counts += ", its largest size";
  }
  return metrics;
}

void add_outcome(Record& record, const Run& run) {
  Strings wrong;
  for (const Row& row : run.rows) {
    if (row.wrong > 0 && wrong.size() < 8)
      wrong.push_back(fmt::format("{} wrong at {} bytes of {}", row.wrong, row.bytes, row.type));
  }
  if (run.out_of_bounds > 0U)
    wrong.push_back(fmt::format("Out of bounds values: {}", run.out_of_bounds.value_or(0)));
  if (!wrong.empty()) {
    record.findings.push_back(
        finding("import.wrong_values", "nccl-tests found wrong values.", wrong));
  } else if (!run.rows.empty() && std::ranges::max(run.rows, {}, &Row::checked).checked == 0) {
    record.findings.push_back(finding("import.unverified", "nccl-tests did not check the values."));
  }
  if (!run.errors.empty()) {
    record.findings.push_back(
        finding("import.test_failed", "nccl-tests ended in a failure.", run.errors));
  } else if (!run.out_of_bounds || run.rows.empty()) {
    mark_as_missing(record, "The output of nccl-tests is truncated, or the test hung.");
  } else if (run.ranks.empty()) {
    mark_as_missing(record, "The beginning of the nccl-tests output is missing.");
  } else if (run.damaged_rows > 0) {
    mark_as_missing(record, fmt::format("{} of nccl-tests cannot be read.",
                                        count_text(run.damaged_rows, "row")));
  }
}

Record record_of(const Run& run, const std::string& name) {
  Record record = imported_record("nccl-tests", name);
  record.parameters["ranks"] = std::ssize(run.ranks);
  record.parameters["nodes"] = std::ssize(hosts_of(run));
  if (!run.ranks.empty()) record.parameters["model"] = run.ranks.front().model;
  record.details["ranks"] = std::ssize(run.ranks);
  record.details["on_one_board"] = is_on_one_board(run);
  if (!run.nccl_version.empty()) record.details["nccl_version"] = run.nccl_version;
  record.metrics = rates_by_size(run);
  if (!record.metrics.empty()) {
    record.parameters["type"] = run.rows.front().type;
    const std::string& headline = record.metrics.front().name;
    record.details["largest_bytes"] =
        parse_integer(headline.substr(headline.rfind('_') + 1)).value_or(0);
    record.note = fmt::format(
        "{}, {}", count_text(run.ranks.size(), "rank"),
        bytes_text(static_cast<std::uint64_t>(detail_of<std::int64_t>(record, "largest_bytes"))));
  }
  add_outcome(record, run);
  return record;
}

/// A launcher may show each rank only its own GPU, as device 0.
void add_gpus(Result& result, const Run& run) {
  std::int64_t index = 0;
  for (const Rank& rank : run.ranks) {
    if (rank.host != run.ranks.front().host) continue;
    Gpu& gpu = gpu_at(result, index++);
    gpu.name = rank.model;
    gpu.pci_bus_id = sysfs_bus_id(rank.bus);
  }
}

}  // namespace
}  // namespace nccl_log

bool is_nccl_tests_output(std::string_view text) {
  return contains(text, "# nThread ") || contains(text, "# Out of bounds values") ||
         contains(text, "Test NCCL failure") ||
         (contains(text, " algbw ") && contains(text, "out-of-place"));
}

std::vector<Result> read_nccl_tests(std::string_view text, const std::string& source) {
  std::vector<Result> results;
  std::map<std::pair<std::string, std::string>, int> repeats;
  for (const nccl_log::Run& run : nccl_log::parse(text, source)) {
    const Strings hosts = nccl_log::hosts_of(run);
    std::string hostname = hosts.empty() ? "" : hosts.front();
    if (hosts.size() > 1) hostname += fmt::format("+{}", hosts.size() - 1);
    auto result = std::ranges::find_if(
        results, [&](const Result& each) { return each.node.hostname == hostname; });
    if (result == results.end())
      result = results.insert(result, imported_result(source, Content::figures));
    result->node.hostname = hostname;
    nccl_log::add_gpus(*result, run);
    std::string name = nccl_log::collective_of(run);
    if (const int count = ++repeats[{hostname, name}]; count > 1) name += fmt::format(" {}", count);
    result->checks.push_back(nccl_log::record_of(run, name));
  }
  if (results.empty()) throw InputError(source + ": nccl-tests' output has no results");
  return results;
}

}  // namespace gpuvet
