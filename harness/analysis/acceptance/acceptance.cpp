#include "harness/analysis/acceptance/acceptance.hpp"

#include <fmt/format.h>

#include <ranges>

#include "harness/base/enum_names.hpp"

namespace gpuvet::analysis {
namespace {

using DeliveredNodes = std::map<std::string, DeliveredNode>;

Note note_on_node(const std::string& hostname, Finding found) {
  return {.code = found.code,
          .detail = std::move(found),
          .place = {.hostname = hostname},
          .weight = fault_weight};
}

/// A GPU that fails a check of its own is rejected for that cause, and not again for being slow.
bool is_symptom(const Note& note, const DeliveredNodes& nodes) {
  return note.code == "fleet.slow_gpu" &&
         std::ranges::any_of(nodes.at(note.place.hostname).standing->faults,
                             [&](const Fault& fault) {
                               return fault.place.gpu_index == note.place.gpu_index &&
                                      effect_of(fault.finding) == Effect::fail;
                             });
}

/// `fleet` sums a node's own findings up in one note. A return needs each of them.
Notes notes_in_full(const Fleet& fleet, const DeliveredNodes& nodes) {
  Notes notes;
  for (const Note& note : fleet.notes) {
    // A node is accepted on its own figures. Peers add to them where there are any.
    if (any_glob_matches({"compare.nothing", "fleet.no_peers", "fleet.no_figures"}, note.code) ||
        is_symptom(note, nodes))
      continue;
    const auto* own = std::get_if<OwnVerdict>(&note.detail);
    if (own == nullptr) {
      notes.push_back(note);
      continue;
    }
    const Digest& standing = *nodes.at(note.place.hostname).standing;
    const std::vector<Fault>& faults =
        standing.source == own->source ? standing.faults : own->faults;
    if (faults.empty() || verdict_for(effect_of(faults.front().finding)) < own->verdict)
      notes.push_back(note);
    for (const Fault& fault : faults) {
      notes.push_back({.code = fault.finding.code,
                       .effect = effect_of(fault.finding),
                       .detail = fault.finding,
                       .place = fault.place,
                       .check = fault.check,
                       .weight = fault_weight});
    }
  }
  return notes;
}

/// A GPU that was put in after the whole run has not had one.
std::optional<Finding> lack_of_whole_run(const DeliveredNode& node, Level level) {
  const auto is_whole = [&](const SummarizedRun& run) {
    return run.digest->is_evidence && !run.digest->narrow &&
           run.digest->depth > static_cast<int>(level);
  };
  const std::string wanted = fmt::format("complete run at the {} level", name_of(level));
  Strings lines;
  if (node.standing->narrow || std::ranges::none_of(node.runs, is_whole)) {
    for (const SummarizedRun& run : node.runs)
      lines.push_back(fmt::format("{}: {}{}", run.digest->source, run.summary->level,
                                  run.digest->narrow ? ", partial" : ""));
    return finding("acceptance.not_tested",
                   fmt::format("The node has had no {} with its present driver.", wanted), lines);
  }
  for (const Card& card : node.standing->cards | std::views::drop(1)) {
    if (std::ranges::none_of(node.runs, [&](const SummarizedRun& run) {
          return is_whole(run) && std::ranges::count(run.digest->cards, card.key, &Card::key) > 0;
        }))
      lines.push_back(trim(fmt::format("GPU {} {}", card.place.gpu_index, card.place.gpu)));
  }
  if (lines.empty()) return std::nullopt;
  return finding("acceptance.not_tested",
                 fmt::format("A GPU that is now in the node was in no {}.", wanted), lines);
}

bool is_about_part(const Note& note, const Part& part) {
  if (part.kind == PartKind::node) return false;
  if (note.place.gpu_index >= 0) return part.name == fmt::format("GPU {}", note.place.gpu_index);
  const auto* found = std::get_if<Finding>(&note.detail);
  if (found == nullptr) return false;
  if (!found->port.empty()) return found->port == part.name;
  // Not the evidence, which may list the healthy parts too.
  return !part.bus_id.empty() && contains(found->summary, part.bus_id);
}

Defect defect_of(const Note& note, const DeliveredNode& node) {
  const auto shows_it = [&](const SummarizedRun& run) {
    return std::ranges::any_of(run.digest->faults, [&](const Fault& fault) {
      return fault.finding.code == note.code && fault.check == note.check &&
             fault.place.gpu_index == note.place.gpu_index;
    });
  };
  const auto seen = std::ranges::find_if(node.runs.rbegin(), node.runs.rend(), shows_it);
  const bool is_from_peers = seen == node.runs.rend();
  Defect defect{.note = note,
                .source = is_from_peers ? node.standing->source : seen->digest->source};
  for (const Part& part : (is_from_peers ? node.current : seen->summary)->parts) {
    if (!is_about_part(note, part)) continue;
    Part& named = defect.parts.emplace_back(part);
    // A lost GPU no longer tells its serial number.
    for (const SummarizedRun& run : node.runs) {
      const auto& known = run.summary->parts;
      const auto same = std::ranges::find(known, part.uuid, &Part::uuid);
      if (named.serial.empty() && !part.uuid.empty() && same != known.end()) named = *same;
    }
  }
  return defect;
}

DeliveredNodes nodes_of(const Corpus& corpus, const RunSummaries& summaries, const Fleet& fleet) {
  DeliveredNodes nodes;
  for (const Digest& run : corpus.runs) {
    if (run.injected.empty())
      nodes[run.hostname].runs.push_back({.digest = &run, .summary = &summaries.at(run.source)});
  }
  for (const FleetNode& each : fleet.nodes) {
    DeliveredNode& node = nodes[each.run->hostname];
    node.standing = each.run;
    node.current = &summaries.at(each.run->source);
  }
  return nodes;
}

Decision decision_for(Verdict verdict) {
  if (verdict == Verdict::fail) return Decision::rejected;
  return verdict == Verdict::incomplete ? Decision::untested : Decision::accepted;
}

}  // namespace

Acceptance decide_acceptance(const Corpus& corpus, const RunSummaries& summaries,
                             AcceptanceTerms terms, const Catalogue& catalogue) {
  Acceptance acceptance{.terms = std::move(terms)};
  acceptance.fleet = survey_fleet(corpus, acceptance.terms.expected_nodes, Injected::left_out);
  DeliveredNodes nodes = nodes_of(corpus, summaries, acceptance.fleet);
  Notes& notes = acceptance.notes = notes_in_full(acceptance.fleet, nodes);
  for (auto& [hostname, node] : nodes) {
    node.verdict = Verdict::pass;
    if (auto lack = lack_of_whole_run(node, acceptance.terms.level))
      notes.push_back(note_on_node(hostname, std::move(*lack)));
  }
  rank(notes);
  acceptance.verdict = verdict_of(notes);

  // A delivery that is slow as a whole has no node to blame, and none to accept.
  Verdict least = Verdict::pass;
  for (const Note& note : notes) {
    if (note.place.hostname.empty()) {
      if (note.effect == Effect::fail) least = Verdict::incomplete;
      continue;
    }
    DeliveredNode& node = nodes[note.place.hostname];
    node.verdict = std::max(node.verdict, verdict_for(note.effect));
    if (note.effect == Effect::fail) node.defects.push_back(defect_of(note, node));
  }
  for (auto& [hostname, node] : nodes) {
    node.hostname = hostname;
    node.verdict = std::max(node.verdict, least);
    node.decision = decision_for(node.verdict);
    acceptance.nodes.push_back(std::move(node));
  }
  describe_scope(acceptance, catalogue);
  return acceptance;
}

}  // namespace gpuvet::analysis
