
#include <deque>
#include <memory>
#include <set>

#include "harness/analysis/digest/coverage.hpp"
#include "harness/analysis/fleet/fleet.hpp"

namespace gpuvet::analysis {
namespace {

using Runs = std::vector<const Digest*>;

/// Machines that share a name, such as "localhost", would hide each other.
bool is_other_machine(const Runs& machine, const Digest& run) {
  const auto last = std::ranges::find_if(machine.rbegin(), machine.rend(), [&](const Digest* each) {
    return each->sees_whole_bus && gpu_count(*each) > 0 && (each->depth > 0) == (run.depth > 0);
  });
  return run.sees_whole_bus && last != machine.rend() && has_other_gpus(**last, run);
}

/// The machine that ran last comes first.
std::deque<Runs> machines_among(const Runs& runs) {
  std::deque<Runs> machines;
  for (const Digest* run : runs) {
    const auto known = std::ranges::find_if(
        machines, [&](const Runs& each) { return !is_other_machine(each, *run); });
    if (known == machines.end()) {
      machines.emplace_front();
    } else {
      std::rotate(machines.begin(), known, known + 1);
    }
    machines.front().push_back(run);
  }
  return machines;
}

const Digest* standing_of(const Runs& machine, Fleet& fleet) {
  if (machine.size() == 1) return machine.front();
  return fleet.standings.emplace_back(std::make_shared<Digest>(what_stands(machine))).get();
}

/// Of the newest machine, with a note of the others.
const Digest* standing_under_one_name(const Runs& runs, Fleet& fleet) {
  const std::deque<Runs> machines = machines_among(runs);
  Note note{.code = "fleet.shared_name", .place = {.hostname = runs.front()->hostname}};
  SharedName detail;
  for (auto other = machines.rbegin(); other + 1 != machines.rend(); ++other) {
    for (const Digest* run : *other) detail.others.emplace_back(run->source, run->verdict);
    // The GPUs may have been replaced, or a machine may still be failing.
    if (what_stands(*other).verdict > Verdict::warn) note.effect = Effect::skip;
  }
  note.detail = std::move(detail);
  if (machines.size() > 1) fleet.notes.push_back(std::move(note));
  return standing_of(machines.front(), fleet);
}

}  // namespace

void add_nodes(const Runs& oldest_first, Fleet& fleet) {
  std::map<std::string, Runs> by_name;
  for (const Digest* run : oldest_first) by_name[run->hostname].push_back(run);
  for (auto& [name, runs] : by_name) {
    // Another program's figures and tests clear nothing of ours, and give way to ours.
    Runs imports;
    std::erase_if(runs, [&](const Digest* run) {
      if (!run->lists_all_gpus) imports.push_back(run);
      return !run->lists_all_gpus;
    });
    const Digest* own = runs.empty() ? nullptr : standing_under_one_name(runs, fleet);
    const bool is_measured = own != nullptr && own->depth > 0;
    std::erase_if(imports, [&](const Digest* run) { return is_measured && run < runs.back(); });
    const Digest* imported = imports.empty() ? nullptr : standing_of(imports, fleet);
    fleet.nodes.push_back({.run = is_measured || imported == nullptr ? own : imported});
    if (imported != nullptr) note_own_verdict(*imported, fleet.notes);
    if (own != nullptr) note_own_verdict(*own, fleet.notes);
  }
}

void note_own_verdict(const Digest& run, Notes& notes) {
  if (run.verdict == Verdict::pass) return;
  constexpr std::array codes{"", "fleet.node_warns", "fleet.node_incomplete", "fleet.node_failed"};
  const auto worst = run.faults.begin() + std::min<std::ptrdiff_t>(std::ssize(run.faults), 8);
  Strings open_checks;
  for (const Card& card : run.cards) {
    for (const CheckOutcome& outcome : card.checks) {
      if (verdict_of(outcome) == run.verdict && std::ranges::count(open_checks, *outcome.id) == 0)
        open_checks.push_back(*outcome.id);
    }
  }
  notes.push_back({.code = codes.at(static_cast<std::size_t>(run.verdict)),
                   .detail = OwnVerdict{.source = run.source,
                                        .verdict = run.verdict,
                                        .faults = {run.faults.begin(), worst},
                                        .checks = std::move(open_checks)},
                   .place = {.hostname = run.hostname},
                   .check = run.faults.empty() ? "" : run.faults.front().check,
                   .weight = fault_weight});
}

}  // namespace gpuvet::analysis
