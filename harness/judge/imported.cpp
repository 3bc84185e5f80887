#include "harness/judge/imported.hpp"

#include <utility>

#include "harness/judge/figures.hpp"
#include "harness/judge/judge.hpp"

namespace gpuvet {
namespace {

void hold_to_floors(Record& record, const Descriptor& check, const Counterpart& counterpart,
                    const Evidence& evidence) {
  Metric& metric = record.metrics.front();
  metric.peak.reset();
  metric.peak_basis.clear();
  metric.floor.reset();
  metric.judged = false;
  if (!counterpart.limit(evidence)) return;
  Descriptor rules = check;
  rules.explain_low = counterpart.explain_low;
  // Floors go by the name of the check's own figure.
  const std::string name = std::exchange(metric.name, check.metrics.front().name);
  if (auto found = judge_figure(metric, {.limit = counterpart.limit}, rules, evidence))
    record.findings.push_back(std::move(*found));
  metric.name = name;
}

}  // namespace

void judge_imported(Record& record, const Result& result, const Policy& policy,
                    const Catalogue& catalogue) {
  for (const Descriptor& check : catalogue) {
    const std::optional<Counterpart>& counterpart = check.counterpart;
    if (!counterpart || !glob_matches(counterpart->id, record.id) || record.metrics.empty() ||
        result.gpus.empty())
      continue;
    std::erase_if(record.findings,
                  [](const Finding& each) { return category_of(each.code) != "import"; });
    record.status = Status::pass;
    const Conditions none;
    hold_to_floors(record, check, *counterpart,
                   {.result = result,
                    .record = record,
                    .gpu = result.gpus.front(),
                    .conditions = none,
                    .policy = policy});
  }
  if (record.metrics.empty() && !record.details.contains(outcome_detail))
    record.status = std::max(record.status, Status::error);
  judge_without_rules(record);
}

std::optional<Finding> scope_of_import(const Result& result) {
  if (has_only_figures(result))
    return finding("run.imported",
                   "These measurements were imported from another program, and were not judged.");
  if (lists_all_gpus(result)) return std::nullopt;
  return finding("import.narrow", "The verdict covers only what the imported files show.",
                 {"they contain: " + join(result.run.contents, ", ")});
}

}  // namespace gpuvet
