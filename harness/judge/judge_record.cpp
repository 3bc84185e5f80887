#include <fmt/format.h>

#include <cmath>

#include "harness/judge/baseline.hpp"
#include "harness/judge/figures.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/check/clock_causes.hpp"

namespace gpuvet {
namespace {

/// One cause gives one finding, however many of the check's figures it lowers.
void add(Findings& findings, Finding next) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& each) {
    return each.code == next.code && each.summary == next.summary;
  });
  if (same == findings.end()) {
    findings.push_back(std::move(next));
    return;
  }
  for (std::string& line : next.evidence) {
    if (std::ranges::count(same->evidence, line) == 0) same->evidence.push_back(std::move(line));
  }
  *same = with_effect(*same, std::max(effect_of(*same), effect_of(next)));
}

Finding wrong_data(const Record& record, const Verification& verified) {
  Strings evidence;
  if (!verified.failing_bits.empty()) evidence.push_back("failing bits: " + verified.failing_bits);
  for (const WrongValue& wrong : verified.examples) {
    evidence.push_back(fmt::format("{}: expected {}, found {}{}", wrong.place, wrong.expected,
                                   wrong.found, wrong.bits.empty() ? "" : ", bits " + wrong.bits));
  }
  return finding("data.wrong",
                 fmt::format("{} found {} in {}.", record.id,
                             count_text(verified.wrong, "wrong value"), bytes_text(verified.bytes)),
                 std::move(evidence));
}

/// What a record lacks to count as a measurement.
Strings missing_parts(const Record& record, const Descriptor& check) {
  Strings missing;
  if (record.gpus.empty()) missing.emplace_back("it names no GPU");
  // A check without figures may have had nothing to verify, as on a GPU that refuses everyone.
  if (!record.verification || (record.verification->bytes == 0 && !check.metrics.empty())) {
    missing.emplace_back("no data was verified");
  }
  for (const MetricSpec& spec : check.metrics) {
    const Metric* metric = find_metric(record, spec.name);
    if (metric == nullptr || !std::isfinite(metric->value)) {
      missing.push_back("no figure for " + spec.name);
    } else if (metric->unit != spec.unit) {
      missing.push_back(fmt::format("{} is in {}, not {}", spec.name, metric->unit, spec.unit));
    } else if (spec.better == Better::lower && metric->value <= 0) {
      missing.push_back(spec.name + " took no time");
    }
  }
  return missing;
}

/// The reason why a record's figures cannot be judged, if there is one.
std::optional<Finding> obstacle(const Descriptor& check, const Evidence& evidence) {
  const Record& record = evidence.record;
  if (record.stop) return finding_from(*record.stop);
  if (is_passive(check)) return std::nullopt;
  if (const auto busy = sharing(evidence.conditions)) return finding_from(*busy);
  Strings missing = missing_parts(record, check);
  if (missing.empty()) return std::nullopt;
  return finding("figure.missing", record.id + " ended without a usable measurement.",
                 std::move(missing));
}

void judge_observations(Record& record, const Descriptor& check, const Evidence& evidence) {
  if (check.assess) {
    for (Finding& each : check.assess(evidence)) add(record.findings, std::move(each));
  }
  for (Metric& metric : record.metrics) {
    const auto spec = std::ranges::find(check.metrics, metric.name, &MetricSpec::name);
    if (spec == check.metrics.end()) continue;
    if (auto found = judge_figure(metric, *spec, check, evidence)) {
      add(record.findings, std::move(*found));
    }
  }
  for (Finding& each : against_baseline(evidence)) add(record.findings, std::move(each));
  if (auto slowdown = protective_slowdown(evidence)) add(record.findings, std::move(*slowdown));
  if (check.describe) record.description = check.describe(evidence);
  if (check.note) record.note = check.note(evidence);
}

}  // namespace

Record judge_record(const Result& result, Record record, const Policy& policy,
                    const Descriptor& check) {
  record.findings.clear();
  record.note.clear();
  record.description.clear();
  for (Metric& metric : record.metrics) {
    metric.peak.reset();
    metric.peak_basis.clear();
    metric.floor.reset();
    metric.judged = false;
  }
  const Evidence evidence = evidence_for(result, record, policy);
  // Wrong data fails whatever else happened: no neighbour or time-out excuses it.
  if (record.verification && record.verification->wrong > 0) {
    const Finding wrong = wrong_data(record, *record.verification);
    record.findings.push_back(check.explain_wrong ? check.explain_wrong(evidence, wrong) : wrong);
  }
  if (auto found = obstacle(check, evidence)) {
    record.findings.push_back(std::move(*found));
    // What a long check had seen before it was cut short still counts.
    if (!record.series.empty() && check.assess) {
      for (Finding& each : check.assess(evidence)) add(record.findings, std::move(each));
    }
  } else {
    judge_observations(record, check, evidence);
  }

  const Effect worst = worst_effect(record.findings);
  record.status = status_for(worst);
  record.required =
      worst != Effect::not_applicable || any_glob_matches(policy.required_checks, record.id);
  if (worst == Effect::not_applicable && record.required) {
    record.findings.push_back(finding(
        "policy.required_check", "The policy requires " + record.id + ", which does not apply."));
  }
  if (!record.required && policy.baseline &&
      baseline_has(*policy.baseline, evidence.gpu, record.id)) {
    record.required = true;
    record.findings.push_back(finding("baseline.check_lost",
                                      "The baseline has " + record.id + ", which does not apply."));
  }
  return record;
}

}  // namespace gpuvet
