#include <fmt/format.h>

#include <set>

#include "harness/analysis/fleet/fleet.hpp"
#include "harness/base/enum_names.hpp"

namespace gpuvet::analysis {
namespace {

/// The fullest first. A later result of a lesser kind has not measured what a run did, and cannot
/// clear its faults.
enum class Fullness : std::uint8_t { measured, imported_figures, facts_only };

Fullness fullness_of(const Digest& run) {
  if (run.command == "run") return Fullness::measured;
  return run.lists_all_gpus ? Fullness::facts_only : Fullness::imported_figures;
}

/// Machines that share a name, such as "localhost", would hide each other.
void note_other_gpus(const std::vector<const Digest*>& runs, const Digest& chosen, Notes& notes) {
  Strings others;
  for (const Digest* run : runs) {
    if (fullness_of(*run) != fullness_of(chosen) || !has_other_gpus(*run, chosen)) continue;
    others.push_back(fmt::format("{}, whose verdict is {}", run->source, name_of(run->verdict)));
  }
  if (others.empty()) return;
  notes.push_back({.finding = finding("fleet.shared_name",
                                      "Older results of this name, which were left out, have "
                                      "other GPUs.",
                                      std::move(others)),
                   .place = {.hostname = chosen.hostname}});
}

}  // namespace

std::vector<const Digest*> newest_of_each_node(const Corpus& corpus, Notes& notes) {
  std::map<std::string, std::vector<const Digest*>> by_name;
  for (const Digest& run : corpus.runs) by_name[run.hostname].push_back(&run);
  std::vector<const Digest*> newest;
  for (const auto& [name, runs] : by_name) {
    std::map<Fullness, const Digest*> by_fullness;
    for (const Digest* run : runs) by_fullness[fullness_of(*run)] = run;
    const Digest* chosen = by_fullness.begin()->second;
    newest.push_back(chosen);
    for (const auto& [fullness, run] : by_fullness) {
      // A run has checked all that an earlier `doctor` did.
      if (run >= chosen || fullness_of(*chosen) != Fullness::measured)
        note_own_verdict(*run, notes);
    }
    note_other_gpus(runs, *chosen, notes);
  }
  return newest;
}

void note_own_verdict(const Digest& run, Notes& notes) {
  if (run.verdict == Verdict::pass) return;
  constexpr std::array codes{"", "fleet.node_warns", "fleet.node_incomplete", "fleet.node_failed"};
  Note note{.finding = finding(codes.at(static_cast<std::size_t>(run.verdict)),
                               "Its verdict is " + name_of(run.verdict) + "."),
            .place = {.hostname = run.hostname},
            .weight = fault_weight};
  if (!run.faults.empty()) {
    const Note& worst = run.faults.front();
    note.check = worst.check;
    note.finding.summary = worst.finding.summary;
    note.finding.fix = worst.finding.fix;
    note.finding.action = worst.finding.action;
  }
  for (const Note& fault : run.faults) {
    if (note.finding.evidence.size() == 8) break;
    note.finding.evidence.push_back(fmt::format("{}: {}{}", place_text(fault.place),
                                                fault.finding.code,
                                                fault.check.empty() ? "" : " in " + fault.check));
  }
  note.finding.evidence.push_back("from " + run.source);
  notes.push_back(std::move(note));
}

}  // namespace gpuvet::analysis
