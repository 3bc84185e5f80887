#include <fmt/format.h>

#include <cmath>

#include "harness/judge/baseline.hpp"
#include "harness/judge/environment.hpp"
#include "harness/judge/figures.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/site_bounds.hpp"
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
  if (record.gpus.empty() && !is_of_node(check)) missing.emplace_back("it names no GPU");
  // A check without figures may have had nothing to verify, as on a GPU that refuses everyone.
  const bool may_verify_nothing = runs_workload(check) || (check.metrics.empty() && check.assess);
  if (!record.verification || (record.verification->bytes == 0 && !may_verify_nothing)) {
    missing.emplace_back("no data was verified");
  }
  for (const MetricSpec& spec : check.metrics) {
    const Metric* metric = find_metric(record, spec.name);
    if (metric == nullptr && spec.may_be_absent) continue;
    if (metric == nullptr || !std::isfinite(metric->value)) {
      missing.push_back("no measurement of " + spec.name);
    } else if (metric->unit != spec.unit) {
      missing.push_back(fmt::format("{} is in {}, not {}", spec.name, metric->unit, spec.unit));
    } else if (spec.better == Better::lower && metric->value <= 0) {
      missing.push_back(spec.name + " was measured as zero or less");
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

/// What a check had seen before it was cut short still counts.
void judge_cut_short(Record& record, const Descriptor& check, const Evidence& evidence,
                     Finding cause) {
  const bool has_ports = !record.transfers.empty() || !record.rails.empty();
  Findings seen =
      (has_ports || !record.series.empty()) && check.assess ? check.assess(evidence) : Findings{};
  // Where no port gave a figure, each has its own reason.
  if (!has_ports || cause.code != "figure.missing" || worst_effect(seen) == Effect::info)
    record.findings.push_back(std::move(cause));
  for (Finding& each : seen) add(record.findings, std::move(each));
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
  if (check.host_load) record.host_load = check.host_load(evidence);
  if (record.host_load) {
    record.host_load->slow = std::ranges::any_of(record.findings, [](const Finding& each) {
      return has_trait(each, &FindingKind::excuses);
    });
  }
  for (Finding& each : unapplied_bounds(check, evidence)) add(record.findings, std::move(each));
  for (Finding& each : against_baseline(evidence)) add(record.findings, std::move(each));
  if (auto slowdown = protective_slowdown(evidence)) add(record.findings, std::move(*slowdown));
  if (check.describe) record.description = check.describe(evidence);
  if (check.note) record.note = check.note(evidence);
}

/// The facts, without what was read or heard after the measurements began.
Result before_the_run(const Result& result) {
  Result before{.tool = result.tool, .run = result.run, .node = result.node, .gpus = result.gpus};
  before.node.xid_events.reset();
  before.node.closing_stop.reset();
  std::erase_if(before.node.system.log.events,
                [](const LogEvent& each) { return each.during_run; });
  for (BusGpu& gpu : before.node.system.bus_gpus) gpu.pcie_errors_after.clear();
  for (InfinibandPort& port : before.node.system.infiniband) port.errors_after.reset();
  if (auto& host = before.node.system.host) host->memory_errors_after.reset();
  for (Gpu& gpu : before.gpus) gpu.health_after.reset();
  return before;
}

void mark_what_the_run_brought(Record& record, const Descriptor& check, const Evidence& evidence) {
  if (record.stop && !record.stop->fails) return;
  const Result before = before_the_run(evidence.result);
  const Findings earlier =
      record.stop ? Findings{} : check.assess(evidence_for(before, record, evidence.policy));
  for (Finding& each : record.findings) {
    each.during_run =
        effect_of(each) >= Effect::warn && std::ranges::none_of(earlier, [&](const Finding& known) {
          return known.code == each.code && known.summary == each.summary &&
                 effect_of(known) >= effect_of(each);
        });
  }
}

void forget_judgement(Record& record) {
  record.findings.clear();
  record.note.clear();
  record.description.clear();
  record.host_load.reset();
  for (Metric& metric : record.metrics) {
    metric.peak.reset();
    metric.peak_basis.clear();
    metric.floor.reset();
    metric.judged = false;
  }
}

}  // namespace

void judge_without_rules(Record& record) {
  if (record.verification && record.verification->wrong > 0)
    add(record.findings, wrong_data(record, *record.verification));
  if (record.stop) add(record.findings, finding_from(*record.stop));
  const Effect worst =
      std::max(worst_effect(record.findings), effect_for(record.status, record.required));
  record.status = status_for(worst);
  record.required = worst != Effect::not_applicable;
}

Record judge_record(const Result& result, Record record, const Policy& policy,
                    const Descriptor& check) {
  forget_judgement(record);
  const Evidence evidence = evidence_for(result, record, policy);
  // Wrong data fails whatever else happened: no neighbour or time-out excuses it.
  if (record.verification && record.verification->wrong > 0) {
    const Finding wrong = wrong_data(record, *record.verification);
    record.findings.push_back(check.explain_wrong ? check.explain_wrong(evidence, wrong) : wrong);
  }
  if (auto found = obstacle(check, evidence)) {
    judge_cut_short(record, check, evidence, std::move(*found));
  } else {
    judge_observations(record, check, evidence);
  }

  if (is_passive(check) && result.run.command.empty() &&
      worst_effect(record.findings) >= Effect::warn) {
    mark_what_the_run_brought(record, check, evidence);
  }
  for (Finding& each : record.findings) blame_environment(each, result);
  if (worst_effect(record.findings) == Effect::not_applicable) {
    for (Finding& each : unapplied_bounds(check, evidence)) add(record.findings, std::move(each));
  }
  const Effect worst = worst_effect(record.findings);
  record.status = status_for(worst);
  record.required =
      worst != Effect::not_applicable || any_glob_matches(policy.required_checks, record.id);
  if (worst == Effect::not_applicable && record.required) {
    const char* state =
        sight_of(record.findings) == Sight::all ? "does not apply" : "cannot be checked from here";
    record.findings.push_back(
        finding("policy.required_check",
                fmt::format("The policy requires {}, which {}.", record.id, state)));
  }
  if (!record.required && policy.baseline &&
      baseline_has(*policy.baseline, evidence.gpu, record.id)) {
    record.required = true;
    record.findings.push_back(
        finding("baseline.check_lost",
                "The baseline has " + record.id + ", but that check does not apply now."));
  }
  return record;
}

}  // namespace gpuvet
