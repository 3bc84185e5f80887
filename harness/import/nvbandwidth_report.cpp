#include "harness/import/nvbandwidth_report.hpp"

#include <fmt/format.h>

#include "harness/base/input_error.hpp"
#include "harness/base/json/decode.hpp"
#include "harness/base/json/json_text.hpp"
#include "harness/import/foreign_json.hpp"

namespace gpuvet::nvbandwidth {
namespace {

std::string after(const std::string& line, std::string_view mark) {
  return trim(line.substr(line.find(mark) + mark.size()));
}

using foreign::list_at;
using foreign::text_at;
using foreign::text_of;
using simdjson::dom::element;

TestCase case_of(element json) {
  const auto text = [&](const char* key) { return text_at(json, key); };
  TestCase test{.name = text("name"),
                .description = text("bandwidth_description"),
                .waived = text("status") == "Waived",
                .error = text("error")};
  if (test.error.empty() && text("status") != "Passed") test.error = "status: " + text("status");
  for (const element row : list_at(json, "bandwidth_matrix")) {
    Strings& cells = test.matrix.emplace_back();
    for (const element cell : json::as_list(row)) cells.push_back(text_of(cell));
  }
  return test;
}

/// Reads the lines of one test case. Newer versions print several matrices, each with its sum.
class CaseLines {
 public:
  explicit CaseLines(Report& report) : cases_(&report.cases) {}

  void begin(const std::string& name) {
    name_ = name;
    cases_->push_back({.name = name, .error = "its output is truncated"});
  }

  void add(const std::string& line) {
    if (cases_->empty()) return;
    const Strings cells = words(line);
    if (contains(line, "(row)") && contains(line, "(column)")) {
      if (!cases_->back().description.empty()) begin(name_);
      cases_->back().description = line;
      has_heading_ = false;
    }
    TestCase& test = cases_->back();
    if (line.starts_with("SUM ") && cells.size() == 3) {
      test.name = cells[1];
      test.error.clear();
    } else if (line.starts_with("Waived") && test.description.empty()) {
      test.waived = true;
    } else if (!test.error.empty() && !test.description.empty() && parse_integer(cells.front()) &&
               std::exchange(has_heading_, true)) {
      test.matrix.emplace_back(cells.begin() + 1, cells.end());
    }
  }

 private:
  std::vector<TestCase>* cases_;
  std::string name_;
  bool has_heading_ = false;
};

}  // namespace

Report parse_text(std::string_view text, const std::string& source) {
  if (text.size() > most_json_bytes) {
    throw InputError(fmt::format("{}: larger than {}", source, bytes_text(most_json_bytes)));
  }
  Report report;
  CaseLines case_lines(report);
  std::string previous;
  for (const std::string& raw : split(text, '\n')) {
    const std::string line = trim(raw);
    if (line.empty()) continue;
    if (contains(line, "nvbandwidth Version:")) {
      if (!report.version.empty())
        throw InputError(source + ": contains two runs; put each in its own file");
      report.version = after(line, "Version:");
    } else if (glob_matches("Process [0-9]* (*): device *", line)) {
      throw InputError(source + ": is from a run across nodes, which import does not read");
    } else if (line.starts_with("Driver Version:")) {
      report.driver_version = after(line, ":");
    } else if (glob_matches("Device [0-9]*: *", line)) {
      // Newer versions print the host's name above the list.
      if (report.devices.empty() && words(previous).size() == 1) report.hostname = previous;
      report.devices.push_back(after(line, ":"));
    } else if (glob_matches("Running *.", line) && words(line).size() == 2) {
      case_lines.begin(after(line.substr(0, line.size() - 1), " "));
    } else if (any_glob_matches({"*CUDA_ERROR_*", "*ASSERT*", "ERROR:*", "Error:*"}, line)) {
      if (report.error.empty()) report.error = line;
    } else {
      case_lines.add(line);
    }
    previous = line;
  }
  return report;
}

Report parse_json(std::string_view text, const std::string& source) {
  const JsonDocument document(text, source, "nvbandwidth");
  try {
    if (!document.has("nvbandwidth")) throw InputError("it lacks the key nvbandwidth");
    const element json = document.root()["nvbandwidth"];
    const auto field = [&](const char* key) { return text_at(json, key); };
    Report report{.version = field("version"),
                  .driver_version = field("Driver Version"),
                  .hostname = field("Hostname"),
                  .error = field("error")};
    // "0: NVIDIA H200 (00000000:3b:00)", and in newer versions ": (host)" after it.
    for (const element entry : list_at(json, "GPU Device list")) {
      const std::string device = after(text_of(entry), ":");
      const auto host = device.rfind(": (");
      if (host != std::string::npos) {
        report.hostname = device.substr(host + 3, device.size() - host - 4);
      }
      report.devices.push_back(device.substr(0, host));
    }
    for (const element each : list_at(json, "testcases")) {
      report.cases.push_back(case_of(each));
    }
    return report;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: not nvbandwidth's JSON: {}", source, error.what()));
  }
}

}  // namespace gpuvet::nvbandwidth
