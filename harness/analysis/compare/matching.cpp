#include "harness/analysis/compare/matching.hpp"

#include <unordered_map>

#include "harness/base/pointers.hpp"

namespace gpuvet::analysis {
namespace {

Match match_by_model(const Histories& later, const std::vector<Histories>& earlier) {
  const auto same = std::ranges::find(earlier, model_of(later),
                                      [](const Histories& each) { return model_of(each); });
  if (same != earlier.end()) return {.basis = Basis::same_model, .before = *same, .after = later};
  const auto commonest = std::ranges::find_if(
      earlier, [](const Histories& group) { return is_gpu(newest_card(*group.front())); });
  return {.basis = Basis::other_model,
          .before = commonest == earlier.end() ? Histories{} : *commonest,
          .after = later};
}

/// A node's own card goes by its name, which different machines can share.
bool is_same_card(const CardRun& earlier, const CardRun& later) {
  return is_gpu(*later.card) ? is_same_product(*earlier.card->model, *later.card->model)
                             : !has_other_gpus(*earlier.run, *later.run);
}

}  // namespace

std::vector<Match> match_cards(const std::vector<CardRuns>& before,
                               const std::vector<CardRuns>& after) {
  std::unordered_map<std::string, const CardRuns*> by_key;
  for (const CardRuns& history : before) by_key[newest_card(history).key] = &history;
  std::vector<Match> matches;
  Histories unpaired;
  for (const CardRuns& history : after) {
    const auto known = by_key.find(newest_card(history).key);
    if (known != by_key.end() && is_same_card(known->second->back(), history.back())) {
      matches.push_back({.before = {known->second}, .after = {&history}});
    } else {
      unpaired.push_back(&history);
    }
  }
  const std::vector<Histories> earlier_models = by_model(pointers_to(before));
  for (const Histories& group : by_model(unpaired)) {
    matches.push_back(match_by_model(group, earlier_models));
  }
  return matches;
}

CardRuns all_runs(const Histories& histories) {
  CardRuns all;
  for (const CardRuns* history : histories) std::ranges::copy(*history, std::back_inserter(all));
  return all;
}

Place common_place(const Histories& histories) {
  const Place& first = newest_card(*histories.front()).place;
  if (histories.size() == 1) return first;
  const bool one_node = std::ranges::all_of(histories, [&](const CardRuns* history) {
    return newest_card(*history).place.hostname == first.hostname;
  });
  return one_node ? Place{.hostname = first.hostname} : Place{};
}

}  // namespace gpuvet::analysis
