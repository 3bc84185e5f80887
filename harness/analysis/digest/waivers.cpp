#include "harness/analysis/digest/waivers.hpp"

#include <map>

#include "harness/model/policy/waivers.hpp"

namespace gpuvet::analysis {
namespace {

/// The judge has dealt with those already, and knows which are about wrong data.
bool repeats_a_result(const Note& note) {
  return std::holds_alternative<Finding>(note.detail) ||
         std::holds_alternative<OwnVerdict>(note.detail) ||
         std::holds_alternative<CheckNotPassing>(note.detail) ||
         std::holds_alternative<RunNotPassing>(note.detail);
}

void apply_to(Note& note, const Digest& run) {
  note.effect = effect_under(run.severities, note.code, note.effect);
  if (note.check.empty() || note.place.hostname.empty() || !is_judgement(note.effect) ||
      note.effect == Effect::info)
    return;
  for (const Waiver& waiver : run.waivers) {
    if (!is_for_finding(waiver, note.check, note.code) ||
        (waiver.gpu && !names_gpu(waiver, {.index = note.place.gpu_index})))
      continue;
    note.effect = Effect::info;
    note.waived = {.reason = waiver.reason, .until = waiver.until};
    return;
  }
}

}  // namespace

Effect effect_under_policy(const Note& note, const Digest& run) {
  Note bare{.code = note.code, .effect = note.effect, .place = note.place, .check = note.check};
  apply_to(bare, run);
  return bare.effect;
}

void apply_waivers_and_severities(const std::vector<const Digest*>& runs, Notes& notes) {
  if (runs.empty()) return;
  std::map<std::string, const Digest*> newest;
  for (const Digest* run : runs) newest[run->hostname] = run;
  for (Note& note : notes) {
    const auto own = newest.find(note.place.hostname);
    if (!repeats_a_result(note)) apply_to(note, own == newest.end() ? *runs.back() : *own->second);
  }
  for (const auto& [hostname, run] : newest) {
    for (const Fault& fault : run->waived) {
      notes.push_back({.code = fault.finding.code,
                       .effect = Effect::info,
                       .detail = fault.finding,
                       .place = fault.place,
                       .check = fault.check,
                       .waived = fault.finding.waived});
    }
  }
}

}  // namespace gpuvet::analysis
