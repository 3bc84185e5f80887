#include "harness/judge/merge.hpp"

#include "harness/base/sorting.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/plan.hpp"
#include "harness/model/policy/defaults.hpp"

namespace gpuvet {
namespace {

Effect worst_of(const Record& record) {
  return effect_for(record.status, record.required);
}

/// A result has one set of facts, so the worst set must be it: an Xid during a GEMM is only in
/// that part's facts, and the check that would see it ran in another.
const Result& with_worst_facts(const std::vector<Result>& parts, Catalogue checks) {
  std::erase_if(checks, [&](const Descriptor& check) {
    return !is_passive(check) || std::ranges::none_of(parts, [&](const Result& part) {
      return std::ranges::count(part.checks, check.id, &Record::id) > 0;
    });
  });
  // Only a run has the facts that figures are judged by.
  std::vector<std::tuple<bool, Effect, std::size_t>> ranks;
  for (const Result& part : parts) {
    std::vector<int> gpus;
    gpus.reserve(part.gpus.size());
    for (const Gpu& gpu : part.gpus) gpus.push_back(gpu.index);
    const Policy policy = part.policy.value_or(Policy{});
    Effect worst = Effect::info;
    for (const Record& record : make_plan(part, checks, gpus)) {
      worst = std::max(
          worst, worst_of(judge_record(part, record, policy, *find_check(checks, record.id))));
    }
    ranks.emplace_back(part.run.command.empty(), worst, ranks.size());
  }
  return parts.at(std::get<std::size_t>(std::ranges::max(ranks)));
}

int index_in(Result& whole, const Gpu& gpu) {
  const auto known =
      std::ranges::find_if(whole.gpus, [&](const Gpu& each) { return is_same_gpu(each, gpu); });
  if (known != whole.gpus.end()) return known->index;
  int unused = 0;
  for (const Gpu& each : whole.gpus) unused = std::max(unused, each.index + 1);
  return whole.gpus.emplace_back(gpu).index = unused;
}

void keep_worst(Result& whole, Record record) {
  const auto known = std::ranges::find_if(whole.checks, [&](const Record& each) {
    return each.id == record.id && each.gpus == record.gpus;
  });
  if (known == whole.checks.end()) {
    whole.checks.push_back(std::move(record));
  } else if (worst_of(record) >= worst_of(*known)) {
    *known = std::move(record);
  }
}

/// A GPU that left the bus between two parts would otherwise just have fewer checks.
void add_absences(Result& whole, const Result& part) {
  for (const Gpu& gpu : whole.gpus) {
    if (std::ranges::any_of(part.gpus, [&](const Gpu& each) { return is_same_gpu(each, gpu); })) {
      continue;
    }
    const bool was_hidden =
        part.node.environment.contains("CUDA_VISIBLE_DEVICES") &&
        std::ranges::count(part.node.driver_gpus, gpu.pci_bus_id, &DriverGpu::bus_id) > 0;
    for (const Record& record : part.checks) {
      if (was_hidden || record.gpus.empty()) continue;
      keep_worst(whole, {.id = record.id,
                         .version = record.version,
                         .gpus = {gpu.index},
                         .stop = Stop{.code = "gpu.lost",
                                      .summary = "The GPU was missing during part of the run."},
                         .status = Status::fail});
    }
  }
}

/// The whole has one set of facts and one policy, and a part's finding may have rested on others.
/// Then it becomes the record's stop. Gives whether there was such a one.
bool keep_lost_findings(Result& whole, const Result& judged) {
  bool any = false;
  for (Record& record : whole.checks) {
    const auto now = std::ranges::find_if(judged.checks, [&](const Record& each) {
      return each.id == record.id && each.gpus == record.gpus;
    });
    const Verdict was = verdict_for(worst_of(record));
    if (was <= std::max(Verdict::warn, verdict_for(worst_of(*now))) || record.findings.empty())
      continue;
    const Finding& worst = *std::ranges::max_element(record.findings, {}, effect_of);
    record.stop = {.code = worst.code,
                   .summary = worst.summary,
                   .evidence = worst.evidence,
                   .caused_by = worst.caused_by,
                   .fails = was == Verdict::fail};
    any = true;
  }
  return any;
}

}  // namespace

Result merged(std::vector<Result> parts, const Catalogue& catalogue) {
  sort_stably(parts, {}, [](const Result& part) { return part.run.started; });
  require_one_state(parts);
  Result whole = with_worst_facts(parts, catalogue);
  Policy policy = whole.policy.value_or(Policy{});
  Run& run = whole.run;
  whole.checks.clear();
  run.started = parts.front().run.started;
  run.seconds = 0;
  // Of two runs of a check that ended alike the later stands, unless it is the shallower.
  sort_stably(parts, {}, [](const Result& part) { return depth_of(part.run); });
  for (Result& part : parts) {
    policy = combined(std::move(policy), part.policy.value_or(Policy{}));
    run.seconds += part.run.seconds;
    if (!part.run.injected.empty()) run.injected = part.run.injected;
    if (!run.expected_gpus) run.expected_gpus = part.run.expected_gpus;
    for (const Gpu& gpu : part.gpus) index_in(whole, gpu);
    for (Record& record : part.checks) {
      for (int& index : record.gpus)
        index = index_in(whole, *std::ranges::find(part.gpus, index, &Gpu::index));
      keep_worst(whole, record);
    }
  }
  for (const Result& part : parts) add_absences(whole, part);
  sort_checks(whole, catalogue);
  set_scope(whole, parts, catalogue);
  const Result judged = judge(whole, policy, catalogue);
  return keep_lost_findings(whole, judged) ? judge(std::move(whole), policy, catalogue) : judged;
}

}  // namespace gpuvet
