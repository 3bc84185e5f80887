#include "harness/result/merge.hpp"

#include <fmt/format.h>

#include "harness/util/input_error.hpp"

namespace gpuvet {
namespace {

Effect effect_of(const Record& record) {
  return effect_for(record.status, record.required);
}

/// Checks of facts are judged from the one set that a result has, so the worst set must be it.
const Result& with_worst_facts(const std::vector<Result>& parts, const Catalogue& catalogue) {
  return *std::ranges::max_element(parts, {}, [&](const Result& part) {
    Effect worst = Effect::info;
    for (const Record& record : part.checks) {
      const Descriptor* check = find_check(catalogue, record.id);
      if (check != nullptr && is_passive(*check)) worst = std::max(worst, effect_of(record));
    }
    return std::pair(worst, &part);
  });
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
  } else if (effect_of(record) >= effect_of(*known)) {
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
      all = all && !check.opt_in.empty();
    } else if (!is_gate(check)) {
      ran.push_back(check.id);
    }
  }
  if (all) return {};
  return ran.empty() ? whole.run.only : ran;
}

}  // namespace

Result merged(std::vector<Result> parts, const Catalogue& catalogue) {
  std::ranges::stable_sort(parts, {}, [](const Result& part) { return part.run.started; });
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
    for (const Gpu& gpu : part.gpus) index_in(whole, gpu);
    for (Record record : part.checks) {
      for (int& index : record.gpus) {
        index = index_in(whole, *std::ranges::find(part.gpus, index, &Gpu::index));
      }
      keep_worst(whole, std::move(record));
    }
  }
  for (const Result& part : parts) add_absences(whole, part);
  std::ranges::stable_sort(whole.checks, {}, [&](const Record& record) {
    return std::pair(std::ranges::find(catalogue, record.id, &Descriptor::id), record.gpus);
  });
  whole.run.only = selection_of(whole, catalogue);
  whole.run.skip.clear();
  return whole;
}

}  // namespace gpuvet
