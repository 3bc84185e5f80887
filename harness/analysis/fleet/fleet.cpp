#include "harness/analysis/fleet/fleet.hpp"

#include <set>
#include <unordered_map>

#include "harness/analysis/digest/waivers.hpp"
#include "harness/base/pointers.hpp"

namespace gpuvet::analysis {
namespace {

Heat heat_of(const CheckOutcome& outcome) {
  if (outcome.status == Status::skip && !outcome.required) return Heat::absent;
  constexpr std::array heats{Heat::fine, Heat::warn, Heat::incomplete, Heat::incomplete,
                             Heat::fail};
  return heats.at(static_cast<std::size_t>(outcome.status));
}

void fill_heat(Fleet& fleet) {
  std::unordered_map<const std::string*, std::size_t> places;
  for (FleetNode& node : fleet.nodes) {
    for (const Card& card : node.run->cards) {
      for (const CheckOutcome& outcome : card.checks) {
        const auto [place, is_new] = places.try_emplace(outcome.id, places.size());
        if (is_new) fleet.checks.push_back(*outcome.id);
        node.heat.resize(places.size());
        node.heat[place->second] = std::max(node.heat[place->second], heat_of(outcome));
      }
    }
  }
  for (FleetNode& node : fleet.nodes) node.heat.resize(places.size());
}

/// A quick or partial run among full ones, or a GPU that was left out, has a pass that says less.
void note_missing_figures(Fleet& fleet, const Histories& same_model) {
  std::map<const Series*, std::size_t, InOrder> counts;
  for (const CardRuns* history : same_model) {
    for (const Figure& figure : newest_card(*history).figures) ++counts[figure.series];
  }
  std::vector<const Series*> usual;
  for (const auto& [series, count] : counts) {
    if (series->headline && 2 * count > same_model.size()) usual.push_back(series);
  }
  for (const CardRuns* history : same_model) {
    const Card& card = newest_card(*history);
    // Its own verdict says so already.
    if (history->back().run->verdict > Verdict::warn) continue;
    std::vector<FigureNotCompared> lacking;
    for (const Series* series : usual) {
      if (std::ranges::count(card.figures, series, &Figure::series) > 0) continue;
      const auto other = std::ranges::find_if(card.figures, [&](const Figure& each) {
        return each.series->check == series->check && each.series->metric == series->metric;
      });
      lacking.push_back({.series = series,
                         .reason = other == card.figures.end()
                                       ? Incomparable{.why = Incomparable::Why::not_measured}
                                       : difference(*series, *other->series)});
    }
    if (lacking.empty()) continue;
    // A narrow run never stands in for the whole one that its peers had.
    const bool left_out = history->back().run->narrow &&
                          std::ranges::any_of(lacking, [&](const FigureNotCompared& each) {
                            return find_outcome(card, each.series->check) == nullptr;
                          });
    const Effect effect = left_out || lacking.size() == usual.size() ? Effect::skip : Effect::warn;
    fleet.notes.push_back(
        {.code = "fleet.not_compared",
         .effect = effect,
         .detail = ChecksNotCompared{.figures = std::move(lacking), .usual = usual.size()},
         .place = card.place});
  }
}

void note_silent_nodes(Fleet& fleet, const Strings& expected) {
  std::set<std::string> silent(expected.begin(), expected.end());
  for (const FleetNode& node : fleet.nodes) {
    // Lists often leave the domain out.
    const std::string& name = node.run->hostname;
    if (silent.erase(name) == 0) silent.erase(split(name, '.').front());
  }
  for (const std::string& name : silent) {
    fleet.notes.push_back(
        {.code = "fleet.no_result", .place = {.hostname = name}, .weight = fault_weight});
  }
}

void note_nodes_without_peers(Fleet& fleet) {
  const auto has_figures = [](const FleetNode& node) {
    return std::ranges::any_of(node.run->cards,
                               [](const Card& card) { return !card.figures.empty(); });
  };
  const auto was_compared = [](const FleetNode& node) { return node.weakest != nullptr; };
  if (std::ranges::none_of(fleet.nodes, was_compared)) {
    // Results of `doctor` have only settings and statuses to compare.
    const bool only_facts =
        fleet.nodes.size() > 1 && std::ranges::none_of(fleet.nodes, has_figures);
    fleet.notes.push_back(only_facts
                              ? Note{.code = "fleet.no_figures"}
                              : Note{.code = "compare.nothing", .detail = NoFigureHasAPeer{}});
    return;
  }
  for (const FleetNode& node : fleet.nodes) {
    if (was_compared(node) || node.run->verdict > Verdict::warn) continue;
    fleet.notes.push_back(
        {.code = "fleet.no_peers",
         .effect = has_figures(node) ? usual_effect("fleet.no_peers") : Effect::skip,
         .place = {.hostname = node.run->hostname}});
  }
}

}  // namespace

Fleet survey_fleet(const Corpus& corpus, const Strings& expected_nodes, Injected injected) {
  Fleet fleet{.provenance = provenance_of(corpus.runs), .notes = unread_notes(corpus)};
  // Not joined on UUID: each node's result stands alone.
  std::vector<CardRuns> cards;
  add_nodes(injected == Injected::left_out ? without_injected(corpus, fleet.notes)
                                           : pointers_to(corpus.runs),
            fleet);
  for (const FleetNode& node : fleet.nodes) {
    for (const Card& card : node.run->cards) cards.push_back({{.run = node.run, .card = &card}});
  }
  fill_heat(fleet);
  find_drift(fleet);
  for (const Histories& same_model : by_model(pointers_to(cards))) {
    find_slow_cards(fleet, same_model);
    note_missing_figures(fleet, same_model);
    find_outvoted_bits(same_model, fleet.notes);
  }
  note_nodes_without_peers(fleet);
  note_silent_nodes(fleet, expected_nodes);
  std::vector<const Digest*> runs(fleet.nodes.size());
  std::ranges::transform(fleet.nodes, runs.begin(), &FleetNode::run);
  apply_waivers_and_severities(runs, fleet.notes);
  rank(fleet.notes);
  fleet.verdict = verdict_of(fleet.notes);

  std::unordered_map<std::string_view, Verdict> verdicts;
  for (const Note& note : fleet.notes) {
    Verdict& verdict = verdicts[note.place.hostname];
    verdict = std::max(verdict, verdict_for(note.effect));
  }
  for (FleetNode& node : fleet.nodes) node.verdict = verdicts[node.run->hostname];
  return fleet;
}

}  // namespace gpuvet::analysis
