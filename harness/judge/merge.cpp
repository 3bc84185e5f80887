#include "harness/judge/merge.hpp"

#include <fmt/format.h>

#include "harness/base/input_error.hpp"
#include "harness/base/sorting.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/plan.hpp"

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
  std::vector<std::pair<Effect, std::size_t>> ranks;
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
    ranks.emplace_back(worst, ranks.size());
  }
  return parts.at(std::ranges::max(ranks).second);
}

bool is_same_gpu(const Gpu& a, const Gpu& b) {
  return a.uuid == b.uuid && a.pci_bus_id == b.pci_bus_id;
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
    for (const Record& record : part.checks) {
      if (record.gpus.empty()) continue;
      keep_worst(whole, {.id = record.id,
                         .version = record.version,
                         .gpus = {gpu.index},
                         .stop = Stop{.code = "gpu.lost",
                                      .summary = "The GPU was absent for a part of the run."},
                         .status = Status::fail});
    }
  }
}

Strings selection_of(const Result& whole, const Catalogue& catalogue) {
  Strings ran;
  bool all = true;
  for (const Descriptor& check : catalogue) {
    if (std::ranges::count(whole.checks, check.id, &Record::id) == 0) {
      all = all && !is_default(check);
    } else if (!is_gate(check)) {
      ran.push_back(check.id);
    }
  }
  if (all) return {};
  return ran.empty() ? whole.run.only : ran;
}

}  // namespace

Result merged(std::vector<Result> parts, const Catalogue& catalogue) {
  sort_stably(parts, {}, [](const Result& part) { return part.run.started; });
  Result whole = with_worst_facts(parts, catalogue);
  whole.checks.clear();
  whole.run.started = parts.front().run.started;
  whole.run.seconds = 0;
  for (const Result& part : parts) {
    if (part.node.hostname != whole.node.hostname) {
      throw InputError(fmt::format("only one node's results can be merged; these are of {} and {}",
                                   whole.node.hostname, part.node.hostname));
    }
    whole.run.seconds += part.run.seconds;
    if (!part.run.injected.empty()) whole.run.injected = part.run.injected;
    for (const Gpu& gpu : part.gpus) index_in(whole, gpu);
    for (Record record : part.checks) {
      for (int& index : record.gpus) {
        index = index_in(whole, *std::ranges::find(part.gpus, index, &Gpu::index));
      }
      keep_worst(whole, std::move(record));
    }
  }
  for (const Result& part : parts) add_absences(whole, part);
  sort_stably(whole.checks, {}, [&](const Record& record) {
    return std::pair(std::ranges::find(catalogue, record.id, &Descriptor::id), record.gpus);
  });
  whole.run.only = selection_of(whole, catalogue);
  whole.run.skip.clear();
  return whole;
}

}  // namespace gpuvet
