
#include <set>

#include "harness/analysis/fleet/fleet.hpp"

namespace gpuvet::analysis {
namespace {

/// The fullest first. A later result of a lesser kind has not measured what a run did, and cannot
/// clear its faults.
enum class RunKind : std::uint8_t { measured, imported_figures, facts_only };

RunKind run_kind(const Digest& run) {
  if (run.command == "run") return RunKind::measured;
  return run.lists_all_gpus ? RunKind::facts_only : RunKind::imported_figures;
}

/// Machines that share a name, such as "localhost", would hide each other.
void note_other_gpus(const std::vector<const Digest*>& runs, const Digest& chosen, Notes& notes) {
  SharedName detail;
  for (const Digest* run : runs) {
    if (run_kind(*run) != run_kind(chosen) || !has_other_gpus(*run, chosen)) continue;
    detail.others.emplace_back(run->source, run->verdict);
  }
  if (detail.others.empty()) return;
  notes.push_back({.code = "fleet.shared_name",
                   .detail = std::move(detail),
                   .place = {.hostname = chosen.hostname}});
}

}  // namespace

std::vector<const Digest*> newest_of_each_node(const Corpus& corpus, Notes& notes) {
  std::map<std::string, std::vector<const Digest*>> by_name;
  for (const Digest& run : corpus.runs) by_name[run.hostname].push_back(&run);
  std::vector<const Digest*> newest;
  for (const auto& [name, runs] : by_name) {
    std::map<RunKind, const Digest*> by_kind;
    for (const Digest* run : runs) by_kind[run_kind(*run)] = run;
    const Digest* chosen = by_kind.begin()->second;
    newest.push_back(chosen);
    for (const auto& [kind, run] : by_kind) {
      // A run has checked all that an earlier `doctor` did.
      if (run >= chosen || run_kind(*chosen) != RunKind::measured) note_own_verdict(*run, notes);
    }
    note_other_gpus(runs, *chosen, notes);
  }
  return newest;
}

void note_own_verdict(const Digest& run, Notes& notes) {
  if (run.verdict == Verdict::pass) return;
  constexpr std::array codes{"", "fleet.node_warns", "fleet.node_incomplete", "fleet.node_failed"};
  const auto worst = run.faults.begin() + std::min<std::ptrdiff_t>(std::ssize(run.faults), 8);
  notes.push_back({.code = codes.at(static_cast<std::size_t>(run.verdict)),
                   .detail = OwnVerdict{.source = run.source,
                                        .verdict = run.verdict,
                                        .faults = {run.faults.begin(), worst}},
                   .place = {.hostname = run.hostname},
                   .check = run.faults.empty() ? "" : run.faults.front().check,
                   .weight = fault_weight});
}

}  // namespace gpuvet::analysis
