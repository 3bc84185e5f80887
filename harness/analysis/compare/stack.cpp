
#include <map>
#include <set>

#include "harness/analysis/compare/matching.hpp"

namespace gpuvet::analysis {
namespace {

Strings setting_names(const Match& match) {
  Strings names;
  std::set<const std::string*> known;
  for (const auto* side : {&match.after, &match.before}) {
    for (const CardRun& seen : all_runs(*side)) {
      for (const Setting& setting : seen.card->settings) {
        if (known.insert(setting.name).second) names.push_back(*setting.name);
      }
    }
  }
  return names;
}

/// For each value, the number of cards that have it.
std::map<std::string, std::size_t> values_of(const Histories& side, const std::string& name) {
  std::map<std::string, std::size_t> counts;
  for (const CardRuns* history : side) {
    std::set<std::string> values;
    for (const CardRun& seen : *history) values.insert(setting_of(*seen.card, name));
    for (const std::string& value : values) ++counts[value];
  }
  counts.erase("");
  return counts;
}

SettingValues listed(const std::map<std::string, std::size_t>& counts, bool with_counts) {
  SettingValues values;
  for (const auto& [value, count] : counts)
    values.emplace_back(value, with_counts && counts.size() > 1 ? count : 0);
  return values;
}

}  // namespace

std::vector<StackChange> compare_stacks(const std::vector<Match>& matches) {
  std::vector<StackChange> changes;
  std::map<std::tuple<std::string, SettingValues, SettingValues>, std::size_t> places;
  for (const Match& match : matches) {
    for (const std::string& name : setting_names(match)) {
      const auto before = values_of(match.before, name);
      const auto after = values_of(match.after, name);
      const auto same_value = [](const auto& a, const auto& b) { return a.first == b.first; };
      if (before.empty() || after.empty() || std::ranges::equal(before, after, same_value)) {
        continue;
      }
      StackChange change{.setting = name,
                         .before = listed(before, match.before.size() > 1),
                         .after = listed(after, match.after.size() > 1)};
      const auto [place, is_new] =
          places.try_emplace({name, change.before, change.after}, changes.size());
      if (is_new) changes.push_back(std::move(change));
      if (match.basis == Basis::same_gpu) {
        changes[place->second].places.push_back(common_place(match.after));
      }
    }
  }
  return changes;
}

}  // namespace gpuvet::analysis
