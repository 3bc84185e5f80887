#include <fmt/format.h>

#include "harness/base/bus_id.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/statistics.hpp"
#include "harness/import/figures.hpp"
#include "harness/import/nvbandwidth_report.hpp"

namespace gpuvet {
namespace {

using nvbandwidth::TestCase;

bool is_json(std::string_view text) {
  return contains(text, "\"nvbandwidth\"") && !contains(text, "\"schema_version\"");
}

/// What stands in the last brackets of "bandwidth (GB/s)" or "NVIDIA H200 (00000000:3b:00)".
std::string bracketed(const std::string& text) {
  const auto open = text.rfind('(');
  if (open == std::string::npos || !text.ends_with(')')) return {};
  return text.substr(open + 1, text.size() - open - 2);
}

/// Every matrix has a column for each GPU, and a row for the CPU or for each peer.
std::vector<std::vector<double>> values_by_gpu(const TestCase& test, const std::string& source) {
  std::vector<std::vector<double>> columns;
  for (const Strings& row : test.matrix) {
    if (row.size() > most_imported_gpus || (!columns.empty() && row.size() != columns.size())) {
      throw InputError(fmt::format("{}: the result matrix of {} is malformed", source, test.name));
    }
    columns.resize(row.size());
    for (std::size_t gpu = 0; gpu < row.size(); ++gpu) {
      const std::string& cell = row[gpu];
      if (cell == "N/A") continue;
      const double value = parse_number(cell).value_or(-1);
      if (value < 0) {
        throw InputError(
            fmt::format(R"({}: "{:.40}" in {} is not a number)", source, cell, test.name));
      }
      columns[gpu].push_back(value);
    }
  }
  return columns;
}

Record record_for(const std::string& name) {
  return imported_record("nvbandwidth", name);
}

void add_figures(Result& result, const TestCase& test, const std::string& source) {
  const auto columns = values_by_gpu(test, source);
  const std::string unit = bracketed(test.description);
  const bool is_latency = unit == "ns";
  if (!is_latency && unit != "GB/s") {
    throw InputError(fmt::format(R"x({}: the heading of {} ends in neither "(GB/s)" nor "(ns)")x",
                                 source, test.name));
  }
  for (std::size_t gpu = 0; gpu < columns.size(); ++gpu) {
    const std::vector<double>& values = columns[gpu];
    if (values.empty()) continue;
    Record record = record_for(test.name);
    record.gpus.assign(1, static_cast<int>(gpu));
    Metric metric{.name = is_latency ? "latency" : "rate",
                  .unit = unit,
                  .better = is_latency ? Better::lower : Better::higher,
                  .value = median(values),
                  .samples = values,
                  .counts = "nvbandwidth's " + test.description,
                  .judged = false};
    record.metrics.push_back(metric);
    // One bad link among seven does not move the median.
    if (values.size() > 1) {
      metric.name = "worst_peer";
      metric.value = is_latency ? std::ranges::max(values) : std::ranges::min(values);
      metric.samples.clear();
      record.metrics.push_back(std::move(metric));
    }
    result.checks.push_back(std::move(record));
  }
  if (result.checks.size() > most_imported_records) {
    throw InputError(fmt::format("{}: has more than {} figures", source, most_imported_records));
  }
  if (result.gpus.size() < columns.size()) result.gpus.resize(columns.size());
}

}  // namespace

bool is_nvbandwidth_output(std::string_view text) {
  return is_json(text) || contains(text, "nvbandwidth Version:");
}

Result read_nvbandwidth(std::string_view text, const std::string& source) {
  nvbandwidth::Report report =
      (is_json(text) ? nvbandwidth::parse_json : nvbandwidth::parse_text)(text, source);
  Result result = imported_result(source, Content::figures);
  result.node.hostname = report.hostname;
  result.node.driver_version = report.driver_version;
  for (const std::string& device : report.devices) {
    const std::string bus_id = sysfs_bus_id(bracketed(device));
    result.gpus.push_back(
        {.name = bus_id.empty() ? device : trim(device.substr(0, device.rfind('('))),
         .pci_bus_id = bus_id});
  }
  std::map<std::string, int> matrices;
  for (TestCase& test : report.cases) {
    if (test.waived) continue;
    if (const int count = ++matrices[test.name]; count > 1) test.name += fmt::format(" {}", count);
    if (test.error.empty() && !test.matrix.empty()) {
      add_figures(result, test, source);
    } else {
      mark_as_missing(result.checks.emplace_back(record_for(test.name)),
                      test.name + " has no result.", {test.error});
    }
  }
  if (!report.error.empty()) {
    mark_as_missing(result.checks.emplace_back(record_for("run")), "nvbandwidth reported an error.",
                    {report.error});
  }
  if (result.checks.empty()) throw InputError(source + ": nvbandwidth's output has no results");
  for (Record& record : result.checks) record.details["nvbandwidth_version"] = report.version;
  for (int index = 0; Gpu& gpu : result.gpus) {
    gpu.index = index++;
    gpu.described_by = Describer::report;
    // The list of devices can be shorter than a matrix.
    if (gpu.name.empty()) gpu.name = result.gpus.front().name;
  }
  return result;
}

}  // namespace gpuvet
