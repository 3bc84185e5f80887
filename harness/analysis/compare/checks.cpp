#include <fmt/format.h>

#include <map>
#include <set>

#include "harness/analysis/compare/matching.hpp"

namespace gpuvet::analysis {
namespace {

using Statuses = std::map<std::string, Status>;

/// The checks that passed or warned on most of the earlier cards, in any of their runs.
Statuses passed_before(const Histories& histories) {
  std::map<std::string, std::size_t> counts;
  Statuses passed;
  for (const Sightings* history : histories) {
    std::set<const std::string*> of_card;
    for (const Sighting& seen : *history) {
      for (const Checked& checked : seen.card->checks) {
        if (checked.status > Status::warn) continue;
        if (of_card.insert(checked.id).second) ++counts[*checked.id];
        passed[*checked.id] = std::max(passed[*checked.id], checked.status);
      }
    }
  }
  std::erase_if(passed,
                [&](const auto& entry) { return 2 * counts[entry.first] < histories.size(); });
  return passed;
}

struct Ending {
  Sighting seen;
  const Checked* checked = nullptr;
};

/// The worst end of each check over a card's runs, in the order of running.
std::vector<Ending> worst_endings(const Sightings& history) {
  std::vector<Ending> endings;
  const auto rank = [](const Checked* each) {
    return std::pair(verdict_for(each->status, each->required), each->status);
  };
  for (const Sighting& seen : history) {
    for (const Checked& checked : seen.card->checks) {
      const auto known = std::ranges::find(endings, checked.id,
                                           [](const Ending& each) { return each.checked->id; });
      if (known == endings.end()) {
        endings.push_back({.seen = seen, .checked = &checked});
      } else if (rank(&checked) > rank(known->checked)) {
        *known = {.seen = seen, .checked = &checked};
      }
    }
  }
  return endings;
}

Note note_for(const Ending& ending, bool passed) {
  constexpr std::array endings{"passes", "warns", "is skipped", "ends in error", "fails"};
  const std::string& id = *ending.checked->id;
  const auto status = static_cast<std::size_t>(ending.checked->status);
  Finding found =
      passed ? finding("compare.check_worse",
                       fmt::format("{} passed before, and {} now.", id, endings.at(status)))
             : finding("compare.not_passing",
                       fmt::format("{} {}, and had not passed before.", id, endings.at(status)));
  const Place& place = ending.seen.card->place;
  for (const Note& fault : ending.seen.run->faults) {
    if (fault.check != id || fault.place.gpu_index != place.gpu_index) continue;
    if (found.evidence.empty()) {
      found.fix = fault.finding.fix;
      found.action = fault.finding.action;
    }
    found.evidence.push_back(fault.finding.code + ": " + fault.finding.summary);
  }
  return {.finding = with_effect(std::move(found), effect_for(ending.checked->status, true)),
          .place = place,
          .check = id,
          .weight = fault_weight};
}

}  // namespace

void compare_checks(const Match& match, Notes& notes) {
  const Statuses passed = passed_before(match.before);
  for (const Sightings* history : match.after) {
    Statuses absent = passed;
    for (const Ending& ending : worst_endings(*history)) {
      const Checked& now = *ending.checked;
      absent.erase(*now.id);
      const auto before = passed.find(*now.id);
      const bool had_passed = before != passed.end() && before->second < now.status;
      // What does not apply to another model is no loss.
      const bool counts = now.required || (had_passed && match.basis != Basis::other_model);
      if (now.status != Status::pass && counts) notes.push_back(note_for(ending, had_passed));
    }
    for (const auto& [id, status] : absent) {
      notes.push_back(
          {.finding = finding("compare.check_absent", id + " passed before, and is absent now."),
           .place = newest_card(*history).place,
           .check = id});
    }
  }
}

}  // namespace gpuvet::analysis
