#include "harness/judge/judge.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/judge/baseline.hpp"
#include "harness/judge/environment.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/imported.hpp"
#include "harness/judge/root_causes.hpp"
#include "harness/judge/siblings.hpp"
#include "harness/judge/site_bounds.hpp"
#include "harness/judge/waivers.hpp"
#include "harness/model/policy/defaults.hpp"

namespace gpuvet {
namespace {

bool has_record(const Result& result, const std::string& id) {
  return std::ranges::count(result.checks, id, &Record::id) > 0;
}

Strings absent_required_checks(const Result& result, const Policy& policy,
                               const Catalogue& catalogue) {
  Strings absent;
  for (const Descriptor& check : catalogue) {
    // One policy serves `run` and `doctor`, which promises no measurement.
    if (result.run.command == doctor_command && !is_passive(check)) continue;
    if (has_own_command(check) && std::ranges::count(result.run.opt_ins, check.opt_in) == 0)
      continue;
    if (any_glob_matches(policy.required_checks, check.id) && !has_record(result, check.id)) {
      absent.push_back(check.id);
    }
  }
  return absent;
}

/// Passive checks alone make a run only where the user asked for nothing else.
bool measured_something(const Result& result, const Catalogue& catalogue) {
  const Run& run = result.run;
  const bool narrowed = !run.only.empty() || !run.skip.empty();
  const bool passive_counts = narrowed || !run.command.empty();
  bool only_gates = true;
  for (const Record& record : result.checks) {
    const Descriptor* check = find_check(catalogue, record.id);
    if (check != nullptr && is_gate(*check) && (narrowed || run.command.empty())) continue;
    if (check != nullptr && is_passive(*check) && !passive_counts) continue;
    if (record.status != Status::skip) return true;
    only_gates = false;
  }
  return only_gates && !result.checks.empty() && narrowed;
}

Strings narrowing_options(const Run& run) {
  if (run.workload) return {};
  Strings options;
  for (const auto& glob : run.only) options.push_back("--only " + glob);
  for (const auto& glob : run.skip) options.push_back("--skip " + glob);
  if (!run.gpu.empty()) options.push_back("--gpu " + join(run.gpu, ","));
  if (is_from_files(run)) options.push_back("--root " + run.source);
  return options;
}

/// Gives what this version has no rules for.
Strings judge_records(Result& result, const Policy& policy, const Catalogue& catalogue) {
  Strings unknown;
  if (result.run.command.empty() && !from_name<Level>(result.run.level))
    unknown.push_back("the level " + result.run.level);
  for (Record& record : result.checks) {
    const Descriptor* check = find_check(catalogue, record.id);
    if (check != nullptr && has_rules_for(*check, record)) {
      record = judge_record(result, record, policy, *check);
      continue;
    }
    if (is_imported(record)) {
      judge_imported(record, result, policy, catalogue);
    } else {
      judge_without_rules(record);
      unknown.push_back(fmt::format("{}, version {}", record.id, record.version));
    }
  }
  return unknown;
}

Finding injection(const Result& result) {
  Strings lines;
  for (const Record& record : result.checks) {
    const auto place = detail_of<std::string>(record, injected_detail);
    if (place.empty()) continue;
    const bool is_between_nodes = record.gpus.empty();
    // Wrong data between two nodes fails the cluster, but neither node.
    const char* otherwise = is_between_nodes ? "not traced to this node" : "NOT caught";
    lines.push_back(
        fmt::format("{}{}, {}: {}", record.id,
                    is_between_nodes ? "" : fmt::format(", GPU {}", fmt::join(record.gpus, ", ")),
                    place, record.status == Status::fail ? "caught" : otherwise));
  }
  if (lines.empty()) lines.emplace_back("no check ran far enough to inject it");
  return finding("run.injected",
                 fmt::format("The fault {} was injected on purpose.", result.run.injected), lines);
}

}  // namespace

Verdict verdict_of(const Result& result) {
  Verdict verdict = verdict_for(worst_effect(result.findings));
  for (const Record& record : result.checks) {
    verdict = std::max(verdict, verdict_for(record.status, record.required));
  }
  return verdict;
}

Result judge(Result result, Policy policy, const Catalogue& catalogue) {
  renew_defaults(policy);
  undo_waivers_and_severities(result);
  add_what_is_absent(result, policy, catalogue);
  const Strings unknown = judge_records(result, policy, catalogue);
  judge_siblings(result, policy, catalogue);
  link_to_root_causes(result.checks);

  Findings& findings = result.findings;
  findings.clear();
  if (!unknown.empty()) {
    findings.push_back(finding(
        "run.unknown_checks",
        "This version of gpuvet does not know some parts of the result, and cannot judge them.",
        unknown));
  }
  if (!result.run.injected.empty()) findings.push_back(injection(result));
  if (!result.node.leftovers.empty()) {
    findings.push_back(finding("run.leftovers",
                               "An earlier run was killed before it could clean up.",
                               result.node.leftovers));
  }
  if (const Strings& unread = result.node.system.unread; !unread.empty()) {
    findings.push_back(finding("run.unread", "Some system information could not be read.", unread));
  }
  if (const Strings options = narrowing_options(result.run); !options.empty()) {
    findings.push_back(finding("run.partial", "This was a partial run.", {join(options, " ")}));
  }
  if (const Strings absent = absent_required_checks(result, policy, catalogue); !absent.empty()) {
    findings.push_back(finding("policy.required_check",
                               "The run left out checks that the policy requires.", absent));
  }
  if (auto unused = unused_bounds(result, policy)) findings.push_back(std::move(*unused));
  std::ranges::move(environment_notes(result), std::back_inserter(findings));
  if (verdict_of(result) <= Verdict::warn && !measured_something(result, catalogue)) {
    findings.push_back(finding("run.nothing_measured", "No check measured anything."));
  }
  if (auto scope = scope_of_import(result)) findings.push_back(std::move(*scope));
  result.policy = policy;
  if (policy.baseline) {
    std::ranges::move(run_against_baseline(result, *policy.baseline), std::back_inserter(findings));
    result.policy->baseline = analysis::narrowed_to(*policy.baseline, result);
  }
  apply_waivers_and_severities(result, policy);
  result.verdict = verdict_of(result);
  return result;
}

}  // namespace gpuvet
