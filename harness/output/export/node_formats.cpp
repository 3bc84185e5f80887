#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "harness/base/dates.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/model/check/descriptor.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/export/counter_metrics.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/actions.hpp"
#include "harness/output/report/text_report.hpp"

namespace gpuvet::exports {
namespace {

std::string gpus_text(const Record& record) {
  return fmt::format("{}", fmt::join(record.gpus, "+"));
}

std::string uuid_of(const Result& result, const Record& record) {
  const Gpu* gpu = gpu_of(result, record);
  return gpu == nullptr ? "" : gpu->uuid;
}

TestCase case_of(const Record& record) {
  TestCase test{.suite = category_of(record.id),
                .name = record.id + (record.gpus.empty() ? "" : ", GPU " + gpus_text(record)),
                .effect = effect_for(record.status, record.required),
                .seconds = record.seconds};
  if (!record.findings.empty()) {
    test.message = std::ranges::max_element(record.findings, {}, effect_of)->summary;
  }
  for (const Finding& each : record.findings) test.text += finding_lines(each);
  for (const Metric& metric : record.metrics) {
    test.text += metric.name + ": " + amount_text(metric.value, metric.unit) + '\n';
  }
  return test;
}

double seconds_since_1970(const std::string& time) {
  const auto date = parse_date(time, iso_date);
  return date ? static_cast<double>(date->time) : NAN;
}

void add_findings(Gauges& gauges, Gauges::Labels labels, const Findings& findings) {
  labels.emplace_back("code", "");
  for (const Finding& each : findings) {
    labels.back().second = each.code;
    if (each.waived && each.caused_by.empty())
      gauges.add("finding_waived", "1 for a root cause that is waived.", labels, 1);
    if (effect_of(each) < Effect::warn || !each.caused_by.empty()) continue;
    gauges.add("finding", "A root cause: 1 warns, 2 is incomplete, 3 fails.", labels,
               static_cast<int>(verdict_for(effect_of(each))));
  }
}

}  // namespace

std::string as_json(const Result& result) {
  return to_json_document(result);
}

std::string as_junit(const Result& result) {
  std::vector<TestCase> cases;
  cases.reserve(result.checks.size() + 1);
  for (const Record& record : result.checks) cases.push_back(case_of(record));
  // The verdict can be worse than any check, as when none ran.
  TestCase whole{.suite = "run",
                 .name = "verdict",
                 .effect = effect_for(result.verdict),
                 .message = trim(verdict_line(result, {})),
                 .text = join(heading_lines(result), "\n") + '\n'};
  for (const Finding& each : result.findings) whole.text += finding_lines(each);
  cases.push_back(std::move(whole));
  return junit(result.node.hostname, cases);
}

std::string as_prometheus(const Result& result) {
  Gauges gauges;
  const Gauges::Labels node{{"hostname", result.node.hostname}};
  const auto with = [](Gauges::Labels labels, const Gauges::Labels& more) {
    std::ranges::copy(more, std::back_inserter(labels));
    return labels;
  };
  gauges.add_verdict("verdict", "1 for the run's verdict.", node, result.verdict);
  gauges.add("run_start_timestamp_seconds", "When the run began.", node,
             seconds_since_1970(result.run.started));
  gauges.add("run_duration_seconds", "How long the run took.", node, result.run.seconds);
  gauges.add("run_partial", "1 if --only, --skip or --gpu left something out.", node,
             is_narrow(result.run) ? 1 : 0);
  gauges.add("gpus", "The GPUs that were visible.", node, static_cast<double>(result.gpus.size()));
  gauges.add("run_info", "What ran.",
             with(node, {{"driver", result.node.driver_version},
                         {"level", result.run.level},
                         {"version", result.tool.version}}),
             1);
  for (const auto& [key, value] : result.run.labels) {
    gauges.add("label_info", "A label of the run.", with(node, {{"key", key}, {"value", value}}),
               1);
  }
  add_findings(gauges, node, result.findings);
  add_counters(gauges, result);
  for (const Record& record : result.checks) {
    const Gauges::Labels check =
        with(node,
             {{"check", record.id}, {"gpu", gpus_text(record)}, {"uuid", uuid_of(result, record)}});
    if (record.required || record.status != Status::skip) {
      gauges.add("check_status", "0 passes, 1 warns, 2 is incomplete, 3 fails.", check,
                 static_cast<int>(verdict_for(record.status, record.required)));
    }
    add_findings(gauges, check, record.findings);
    if (record.status == Status::skip) continue;
    for (const Metric& metric : record.metrics) {
      const Gauges::Labels figure = with(check, {{"metric", metric.name}, {"unit", metric.unit}});
      gauges.add("figure", "A measurement, in the unit of its label.", figure, metric.value);
      gauges.add("figure_limit_ratio", "A measurement as a share of its physical limit.", figure,
                 metric.value / metric.peak.value_or(NAN));
    }
  }
  return gauges.text();
}

std::string as_csv(const Result& result) {
  Csv csv(
      "hostname,started,verdict,gpu,uuid,check,status,metric,value,unit,better,limit,floor,waived");
  for (const Record& record : result.checks) {
    Strings waived;
    for (const Finding& each : record.findings) {
      if (each.waived) waived.push_back(each.code + " " + waived_text(each));
    }
    const auto add = [&](const Metric& metric) {
      csv.add({result.node.hostname, result.run.started, name_of(result.verdict), gpus_text(record),
               uuid_of(result, record), record.id, name_of(record.status), metric.name,
               metric.value, metric.unit, metric.name.empty() ? "" : name_of(metric.better),
               metric.peak.value_or(NAN), metric.floor.value_or(NAN), join(waived, " | ")});
    };
    if (record.metrics.empty()) add({.value = NAN});
    for (const Metric& metric : record.metrics) add(metric);
  }
  return csv.text();
}

}  // namespace gpuvet::exports
