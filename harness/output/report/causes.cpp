#include "harness/output/report/causes.hpp"

#include <fmt/format.h>

namespace gpuvet {
namespace {

bool is_root_of(const Cause& cause, const Record& record, const Finding& finding) {
  if (cause.record == nullptr || cause.record->id != finding.caused_by) return false;
  if (!may_be_cause_of(*cause.record, record)) return false;
  const FindingKind* kind = find_finding_kind(finding.code);
  if (kind != nullptr && any_glob_matches(kind->follows, cause.finding.code)) return true;
  return finding.code == "check.blocked" ? effect_of(cause.finding) >= Effect::skip
                                         : finding.code == cause.finding.code;
}

void add_consequence(Cause& root, const Record& record, const Finding& finding) {
  if (std::ranges::count(root.also_affects, record.id) == 0) root.also_affects.push_back(record.id);
  if (finding.code == root.finding.code)
    root.finding.effect = std::max(effect_of(root.finding), effect_of(finding));
  // A low figure's own line comes first; the rest repeats the root's.
  if (!finding.evidence.empty() && finding.evidence.front().starts_with(record.id)) {
    root.finding.evidence.push_back(finding.evidence.front());
  }
}

bool has_same_code(const Cause& one, const Cause& other) {
  return one.record != nullptr && other.record != nullptr && one.record->id == other.record->id &&
         one.finding.code == other.finding.code && one.finding.effect == other.finding.effect;
}

bool is_same_finding(const Cause& one, const Cause& other) {
  return has_same_code(one, other) && one.finding.summary == other.finding.summary;
}

bool are_of_one_card(const Cause& one, const Cause& other, const Result& result) {
  const Gpu* first = gpu_of(result, *one.record);
  const Gpu* second = gpu_of(result, *other.record);
  return first != nullptr && second != nullptr && first->mig &&
         first->pci_bus_id == second->pci_bus_id;
}

/// A failed power supply brakes all eight GPUs, and is still one cause. Where only some have a
/// finding, its evidence is what names the parts, so it must agree too.
void merge_across_gpus(std::list<Cause>& causes, const Result& result) {
  for (auto first = causes.begin(); first != causes.end(); ++first) {
    if (first->record == nullptr) continue;
    const auto alike = std::ranges::count_if(
        causes, [&](const Cause& each) { return is_same_finding(*first, each); });
    const bool is_common =
        alike == std::ranges::count(result.checks, first->record->id, &Record::id) &&
        first->finding.action != "replace";
    bool evidence_differs = false;
    for (auto other = std::next(first); other != causes.end();) {
      const bool agrees = first->finding.evidence == other->finding.evidence &&
                          first->also_affects == other->also_affects;
      const bool is_one_cause = has_same_code(*first, *other) && first->record != other->record &&
                                (are_of_one_card(*first, *other, result) ||
                                 (is_same_finding(*first, *other) && (agrees || is_common)));
      if (!is_one_cause) {
        ++other;
        continue;
      }
      evidence_differs = evidence_differs || !agrees;
      std::ranges::copy(other->record->gpus, std::back_inserter(first->more_gpus));
      other = causes.erase(other);
    }
    if (evidence_differs)
      first->finding.evidence.push_back(
          fmt::format("this evidence is from GPU {}; the JSON result has each GPU's",
                      fmt::join(first->record->gpus, ", ")));
  }
}

}  // namespace

std::list<Cause> causes_of(const Result& result) {
  std::list<Cause> causes;
  for (const Record& record : result.checks) {
    for (const Finding& finding : record.findings) {
      if (finding.caused_by.empty()) causes.push_back({.finding = finding, .record = &record});
    }
  }
  for (const Record& record : result.checks) {
    for (const Finding& finding : record.findings) {
      if (finding.caused_by.empty()) continue;
      const auto root = std::ranges::find_if(
          causes, [&](const Cause& cause) { return is_root_of(cause, record, finding); });
      if (root == causes.end()) {
        causes.push_back({.finding = finding, .record = &record});
      } else {
        add_consequence(*root, record, finding);
      }
    }
  }
  for (const Finding& finding : result.findings) causes.push_back({.finding = finding});
  // The table and the verdict line say these already.
  std::erase_if(causes, [](const Cause& cause) {
    return (effect_of(cause.finding) == Effect::not_applicable && cause.finding.action.empty()) ||
           cause.finding.code == "inventory.count_unchecked";
  });
  merge_across_gpus(causes, result);
  causes.sort(
      [](const Cause& a, const Cause& b) { return effect_of(a.finding) > effect_of(b.finding); });
  return causes;
}

}  // namespace gpuvet
