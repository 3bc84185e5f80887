#include <fmt/format.h>

#include <map>
#include <set>

#include "harness/base/escape.hpp"
#include "harness/base/json/json_text.hpp"
#include "harness/base/statistics.hpp"
#include "harness/import/figures.hpp"
#include "harness/import/foreign_json.hpp"
#include "harness/node/survey/log_line.hpp"

namespace gpuvet {
namespace superbench {
namespace {

/// "gemm-flops/FP64:3", in which the benchmark's name may have a colon of its own.
struct Key {
  std::string benchmark;
  std::string metric;
  std::optional<std::int64_t> gpu;
};

/// With `is_of_node`, the rank stays a part of the metric.
Key parse_key(std::string_view text, bool is_of_node = false) {
  const auto slash = text.rfind('/');
  Key key{.benchmark = std::string(text.substr(0, slash)),
          .metric = std::string(text.substr(slash + 1))};
  // Their ranks are adapters, disks or NUMA nodes, or one rank speaks for all.
  is_of_node = is_of_node || any_glob_matches({"ib-*", "[nr]ccl-*", "cpu-*", "disk-*", "tcp-*",
                                               "gpcnet-*", "gpu-burn*", "*copy-bw:*"},
                                              key.benchmark);
  if (const auto colon = key.metric.rfind(':'); colon != std::string::npos && !is_of_node) {
    key.gpu = parse_integer(key.metric.substr(colon + 1));
    if (key.gpu) key.metric.resize(colon);
  }
  return key;
}

/// The summary has neither units nor directions, so the names must tell.
Better direction_of(const Key& key) {
  const std::string metric = lower_case(key.metric);
  if (any_glob_matches({"*time*", "*lat*", "*overhead*", "*cost*"}, metric)) return Better::lower;
  if (any_glob_matches({"*bw*", "*bandwidth*", "*throughput*", "*flops*", "*iops*", "ib_*"},
                       metric) ||
      any_glob_matches({"*-bw*", "*flops*"}, key.benchmark))
    return Better::higher;
  return contains(key.benchmark, "matmul") ? Better::lower : Better::none;
}

std::vector<double> numbers_in(simdjson::dom::element value) {
  std::vector<double> numbers;
  const auto take = [&](simdjson::dom::element each) {
    if (const auto number = parse_number(foreign::text_of(each))) numbers.push_back(*number);
  };
  if (!value.is_array()) take(value);
  if (value.is_array()) std::ranges::for_each(json::as_list(value), take);
  return numbers;
}

void add_value(Record& record, const Key& key, std::string_view name,
               const std::vector<double>& numbers) {
  const std::string line =
      fmt::format("{:.200} is {:g}", name, numbers.empty() ? 0 : numbers.back());
  if (numbers.empty()) {
    if (record.findings.empty())
      mark_as_missing(record, fmt::format("SuperBench's {} has a missing value.", key.benchmark),
                      {std::string(name)});
  } else if (key.metric.starts_with("return_code")) {
    record.details[outcome_detail] = "ran";
    if (std::ranges::count(numbers, 0) == std::ssize(numbers)) return;
    mark_as_missing(record, fmt::format("SuperBench's {} ended in an error.", key.benchmark),
                    {line});
  } else if (any_glob_matches({"*_pass", "*_pass:*", "*correctness*"}, key.metric) &&
             !contains(key.metric, "time")) {
    record.details[outcome_detail] = "ran";
    if (std::ranges::count(numbers, 0) == 0) return;
    record.findings.push_back(
        finding("import.test_failed",
                fmt::format("SuperBench's {} found wrong results.", key.benchmark), {line}));
  } else {
    record.metrics.push_back({.name = key.metric,
                              .better = direction_of(key),
                              .value = median(numbers),
                              .samples = numbers,
                              .judged = false});
  }
}

/// Those with more ranks than most have, as one that runs for each GPU and NUMA node has.
std::set<std::string> benchmarks_beyond_gpus(simdjson::dom::element summary) {
  std::map<std::string, std::int64_t> last_ranks;
  for (const auto [name, value] : json::as_object(summary)) {
    const Key key = parse_key(name);
    if (key.gpu)
      last_ranks[key.benchmark] = std::max(last_ranks[key.benchmark], key.gpu.value_or(0));
  }
  std::map<std::int64_t, int> votes{{0, 0}};
  for (const auto& [benchmark, last] : last_ranks) votes[last] += last > 0 ? 1 : 0;
  const std::int64_t last_gpu =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  std::set<std::string> beyond;
  for (const auto& [benchmark, last] : last_ranks) {
    if (last > last_gpu) beyond.insert(benchmark);
  }
  return beyond;
}

void add_benchmarks(Result& result, simdjson::dom::element summary) {
  std::map<std::pair<std::string, std::optional<std::int64_t>>, Record> records;
  const std::set<std::string> of_node = benchmarks_beyond_gpus(summary);
  for (const auto [name, value] : json::as_object(summary)) {
    if (!contains(name, "/") || name.starts_with("monitor/")) continue;
    const Key key = parse_key(name, of_node.contains(parse_key(name).benchmark));
    const auto [place, is_new] =
        records.try_emplace({key.benchmark, key.gpu}, imported_record("superbench", key.benchmark));
    if (is_new && key.gpu) place->second.gpus.assign(1, gpu_at(result, *key.gpu).index);
    add_value(place->second, key, name, numbers_in(value));
  }
  for (auto& [key, record] : records) result.checks.push_back(std::move(record));
}

Result read_node(const std::string& line, const std::string& source, std::size_t number) {
  Result result = imported_result(source, Content::figures);
  // Python writes these, which are no JSON.
  const JsonPrefix object =
      leading_object(replaced(replaced(line, ": NaN", ": null"), ": Infinity", ": null"));
  const JsonDocument document(object.text, fmt::format("{}: line {}", source, number));
  result.node.hostname = document.text_at("node").value_or("");
  if (result.node.hostname.empty())
    result.node.hostname = fmt::format("{}-line-{}", name_after_file(source), number);
  add_benchmarks(result, document.root());
  if (object.is_cut || result.checks.empty()) {
    mark_as_missing(
        result.checks.emplace_back(imported_record("superbench", "run")),
        fmt::format("Line {} {}.", number, object.is_cut ? "is truncated" : "has no benchmark"));
  }
  return result;
}

}  // namespace
}  // namespace superbench

bool is_superbench_summary(std::string_view text) {
  const std::string_view start = text_after(text, "{\"");
  const std::string_view line = start.substr(0, start.find('\n'));
  const std::string_view second_key = text_after(line, ",").substr(0, 200);
  return contains(line, "/return_code") ||
         (line.starts_with("node\":") &&
          contains(second_key.substr(0, second_key.find("\":")), "/"));
}

std::vector<Result> read_superbench(std::string_view text, const std::string& source) {
  constexpr std::size_t most_nodes = 10000;
  std::vector<Result> results;
  std::size_t number = 0;
  for (const std::string& raw : split(text, '\n')) {
    ++number;
    const std::string line = trim(raw);
    if (line.starts_with('{')) {
      if (results.size() == most_nodes)
        throw InputError(fmt::format("{}: has more than {} nodes", source, most_nodes));
      results.push_back(superbench::read_node(line, source, number));
    } else if (contains(line, "/return_code")) {
      throw InputError(fmt::format("{}: line {} is the tail of a line that was wrapped or split",
                                   source, number));
    }
  }
  if (results.empty()) throw InputError(source + ": SuperBench's summary has no complete line");
  return results;
}

}  // namespace gpuvet
