#pragma once

#include "harness/judge/judge.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/result/result_file.hpp"
#include "suites/catalogue.hpp"
#include "tests/support/scratch.hpp"

/// A real, healthy result. Tests change it into made-up faulty ones.
namespace gpuvet {

inline constexpr const char* recorded_path = SOURCE_FOLDER "/results-schema/examples/h200.json";

inline Result recorded() {
  static const Result result = parse_result(read_file(recorded_path), recorded_path);
  return result;
}

inline Record& record_of(Result& result, const std::string& id) {
  const auto found = std::ranges::find(result.checks, id, &Record::id);
  if (found == result.checks.end()) throw std::out_of_range("no check " + id);
  return *found;
}

inline double& figure_of(Result& result, const std::string& id, const std::string& name = "rate") {
  for (Metric& metric : record_of(result, id).metrics) {
    if (metric.name == name) return metric.value;
  }
  throw std::out_of_range("no metric " + name);
}

inline Conditions& conditions_of(Result& result, const std::string& id) {
  auto& conditions = record_of(result, id).conditions;
  return conditions ? *conditions : conditions.emplace();
}

inline Policy policy_of(const std::string& text) {
  return with_defaults(parse_policy(text, "site.json", catalogue()));
}

inline Result judged(Result result, const std::string& policy = "{}") {
  return judge(std::move(result), policy_of(policy), catalogue());
}

/// The codes of a check's findings, notes left out.
inline Strings codes_of(Result result, const std::string& id) {
  Strings codes;
  for (const Finding& each : record_of(result, id).findings) {
    if (each.severity != Severity::info) codes.push_back(each.code);
  }
  return codes;
}

}  // namespace gpuvet
