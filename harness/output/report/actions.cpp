#include "harness/output/report/actions.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "harness/output/report/causes.hpp"
#include "harness/output/report/note_text.hpp"

namespace gpuvet {
namespace {

using analysis::Fault;
using analysis::Note;

/// A few notes are given in full, and many by their checks alone.
void add_followers(Fault& root, const std::vector<const Note*>& followers) {
  Strings checks;
  for (const Note* note : followers) {
    if (followers.size() <= 3) {
      root.finding.evidence.push_back("also: " + finding_of(*note).summary);
    } else if (note->check != root.check && std::ranges::count(checks, note->check) == 0) {
      checks.push_back(note->check);
    }
  }
  if (!checks.empty()) root.finding.evidence.push_back("also in " + join(checks, ", "));
}

/// The first note of each place and kind, which names the later ones.
std::vector<Fault> merged_by_place(const analysis::Notes& notes) {
  std::vector<Fault> merged;
  std::map<analysis::NoteKind, std::size_t> roots;
  std::map<std::size_t, std::vector<const Note*>> followers;
  for (const Note& note : notes) {
    // Each port is a part of its own to repair.
    const auto* stored = std::get_if<Finding>(&note.detail);
    const std::size_t root = note.check.empty() || (stored != nullptr && !stored->port.empty())
                                 ? merged.size()
                                 : roots.try_emplace(kind_of(note), merged.size()).first->second;
    if (root == merged.size()) {
      merged.push_back({.finding = finding_of(note), .place = note.place, .check = note.check});
    } else {
      followers[root].push_back(&note);
    }
  }
  for (const auto& [root, later] : followers) add_followers(merged[root], later);
  return merged;
}

}  // namespace

Actions actions_of(const Result& result) {
  Actions actions;
  for (Cause& cause : causes_of(result)) {
    std::string where;
    if (cause.record != nullptr) {
      where = "in " + cause.record->id;
      for (const int gpu : cause.record->gpus) where += fmt::format(", GPU {}", gpu);
      for (const int gpu : cause.more_gpus) where += fmt::format(", {}", gpu);
    }
    actions.push_back({.finding = std::move(cause.finding),
                       .where = std::move(where),
                       .also_affects = std::move(cause.also_affects)});
  }
  return actions;
}

Actions actions_of(const analysis::Notes& notes) {
  Actions actions;
  std::vector<Strings> places;
  std::map<std::tuple<std::string, std::string, Effect, Strings>, std::size_t> known;
  for (Fault& fault : merged_by_place(notes)) {
    // Places that are alike in their first finding may differ in what follows it.
    Strings followers = fault.finding.evidence;
    std::erase_if(followers, [](const std::string& line) { return !line.starts_with("also"); });
    followers.push_back(waived_text(fault.finding));
    const auto [entry, is_new] = known.try_emplace(
        {fault.finding.code, fault.finding.summary, effect_of(fault.finding), followers},
        actions.size());
    if (is_new) {
      actions.push_back({.finding = std::move(fault.finding)});
      places.emplace_back();
    }
    if (!fault.place.hostname.empty()) places[entry->second].push_back(place_text(fault.place));
  }
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (places[i].size() == 1) actions[i].where = "on " + places[i].front();
    if (places[i].size() < 2) continue;
    actions[i].where = fmt::format("in {} places", places[i].size());
    actions[i].places = std::move(places[i]);
  }
  return actions;
}

std::string title_of(const Action& action) {
  return action.finding.code + (action.where.empty() ? "" : ", " + action.where);
}

std::string effect_word(const Finding& finding) {
  constexpr std::array words{"NOTE", "NOTE", "WARN", "SKIP", "ERROR", "FAIL"};
  return finding.waived ? "WAIVED" : words.at(static_cast<std::size_t>(effect_of(finding)));
}

std::string waived_text(const Finding& finding) {
  return finding.waived ? fmt::format("until {}: {}", finding.waived->until, finding.waived->reason)
                        : "";
}

ActionLines lines_of(const Action& action) {
  const Finding& finding = action.finding;
  ActionLines lines{.evidence = finding.evidence, .labelled = action.details};
  constexpr std::size_t most_lines = 10;
  if (lines.evidence.size() > most_lines) {
    lines.evidence.resize(most_lines);
    lines.evidence.push_back(fmt::format("and {} more; use --format json to see all",
                                         finding.evidence.size() - most_lines));
  }
  if (!action.places.empty()) {
    lines.labelled.emplace_back("Where", some_of(action.places, 32, "; "));
  }
  if (const Strings& others = action.also_affects; !others.empty()) {
    lines.labelled.emplace_back("Also affects", others.size() > 4
                                                    ? count_text(others.size(), "check")
                                                    : join(others, ", "));
  }
  if (finding.waived) lines.labelled.emplace_back("Waived", waived_text(finding));
  std::string word = finding.action;
  std::ranges::replace(word, '_', ' ');
  if (!word.empty()) lines.labelled.emplace_back("Action", word);
  if (effect_of(finding) > Effect::info || finding.waived || !word.empty()) {
    lines.labelled.emplace_back("Fix", finding.fix);
  }
  return lines;
}

}  // namespace gpuvet
