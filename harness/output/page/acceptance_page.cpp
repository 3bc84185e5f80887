#include <fmt/format.h>

#include <cctype>

#include "harness/analysis/acceptance/acceptance.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/sorting.hpp"
#include "harness/model/policy/waivers.hpp"
#include "harness/output/page/page.hpp"
#include "harness/output/report/note_text.hpp"

namespace gpuvet::page {
namespace {

using analysis::Acceptance;
using analysis::Decision;
using analysis::DeliveredNode;
using analysis::OrderMatch;
using analysis::Part;
using analysis::PartKind;

std::string or_unknown(const std::string& text) {
  return text.empty() ? "unknown" : text;
}

Cell amount_cell(std::string text, double amount) {
  return {.text = std::move(text), .order = amount};
}

std::string duration_text(double seconds) {
  if (seconds >= 2 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.1f} s", seconds);
}

Cell hosts_cell(const Strings& hostnames, const Acceptance& acceptance) {
  const std::size_t count = hostnames.size();
  const std::size_t all = acceptance.nodes.size();
  std::string text = join(hostnames, ", ");
  if (count > 4)
    text = count == all ? fmt::format("all {}", all) : fmt::format("{} of {}", count, all);
  return amount_cell(text, static_cast<double>(count));
}

std::string part_text(const Part& part) {
  Strings known{part.name, part.model};
  if (part.kind == PartKind::gpu) known.push_back("serial " + or_unknown(part.serial));
  known.insert(known.end(), {part.uuid, part.bus_id});
  std::erase(known, "");
  return join(known, ", ");
}

/// Each rejected node's on their own, since a return is made for one node.
Actions acceptance_actions(const Acceptance& acceptance) {
  Actions actions;
  for (const DeliveredNode& node : acceptance.nodes) {
    std::map<std::tuple<int, std::string, std::string>, std::size_t> known;
    for (const analysis::Defect& defect : node.defects) {
      Action action{.finding = finding_of(defect.note),
                    .where = "on " + place_text(defect.note.place)};
      // One cause in several checks of a GPU is one defect.
      const auto [first, is_new] =
          known.try_emplace({defect.note.place.gpu_index, action.finding.code,
                             defect.note.place.gpu_index < 0 ? action.finding.summary : ""},
                            actions.size());
      if (!is_new) {
        actions[first->second].also_affects.push_back(defect.note.check);
        continue;
      }
      for (const Part& part : defect.parts) action.details.emplace_back("Part", part_text(part));
      if (defect.parts.empty()) action.details.emplace_back("Part", "the node " + node.hostname);
      action.details.emplace_back(
          "Seen", defect.note.check.empty()
                      ? "in " + defect.source
                      : fmt::format("by {}, in {}", defect.note.check, defect.source));
      actions.push_back(std::move(action));
    }
  }
  analysis::Notes others = acceptance.notes;
  std::erase_if(others, [](const analysis::Note& note) {
    return note.effect == Effect::fail && !note.place.hostname.empty();
  });
  std::ranges::move(actions_of(others), std::back_inserter(actions));
  return actions;
}

std::string reasons_text(const DeliveredNode& node, const Acceptance& acceptance) {
  Strings codes;
  for (const analysis::Note& note : acceptance.notes) {
    const bool is_own = note.place.hostname == node.hostname;
    const bool decides = note.place.hostname.empty() ? note.effect == Effect::fail
                                                     : is_own && note.effect >= Effect::warn &&
                                                           verdict_for(note.effect) == node.verdict;
    const std::string code = note.code + (note.waived ? " (waived)" : "");
    if ((decides || (is_own && note.waived)) && std::ranges::count(codes, code) == 0)
      codes.push_back(code);
  }
  return some_of(codes, 4);
}

Table decisions_table(const Acceptance& acceptance) {
  Table table{.title = "Nodes",
              .headings = {{"Node"},
                           {"Decision"},
                           {"GPUs", Content::number},
                           {"Runs", Content::number},
                           {"Tested for", Content::number},
                           {"Findings"}}};
  for (const DeliveredNode& node : acceptance.nodes) {
    double seconds = 0;
    for (const analysis::SummarizedRun& run : node.runs) seconds += run.summary->seconds;
    const std::size_t gpus = node.standing == nullptr ? 0 : gpu_count(*node.standing);
    const std::string reasons = reasons_text(node, acceptance);
    table.rows.push_back(
        {.cells = {{.text = node.hostname},
                   {.text = name_of(node.decision),
                    .order = static_cast<int>(node.verdict),
                    .tone = status_for(effect_for(node.verdict))},
                   amount_cell(node.runs.empty() ? "" : std::to_string(gpus),
                               static_cast<double>(gpus)),
                   amount_cell(std::to_string(node.runs.size()),
                               static_cast<double>(node.runs.size())),
                   amount_cell(node.runs.empty() ? "" : duration_text(seconds), seconds),
                   {.text = reasons}},
         .quiet = reasons.empty(),
         .minor = reasons.empty() && acceptance.nodes.size() > 32});
  }
  sort_stably(table.rows, std::greater{}, [](const Row& row) { return row.cells[1].order; });
  return table;
}

Table order_table(const Acceptance& acceptance) {
  Table table{.title = "Ordered and found",
              .headings = {{"Item"}, {"Ordered"}, {"Found"}, {"Nodes"}, {"Match"}}};
  constexpr std::array words{"as ordered", "not readable", "different"};
  constexpr std::array tones{Status::pass, Status::skip, Status::fail};
  for (const auto& [reading, hostnames] : acceptance.order) {
    const auto match = static_cast<std::size_t>(reading.match);
    table.rows.push_back({.cells = {{.text = reading.name},
                                    {.text = reading.ordered},
                                    {.text = reading.found},
                                    hosts_cell(hostnames, acceptance),
                                    {.text = words.at(match), .tone = tones.at(match)}},
                          .quiet = reading.match == OrderMatch::as_ordered});
  }
  return table;
}

Table waivers_table(const Acceptance& acceptance) {
  Table table{.title = "Waivers", .headings = {{"Waiver"}, {"Reason"}, {"Applied on"}}};
  for (const auto& [waiver, hostnames] : acceptance.waivers) {
    Cell used = hosts_cell(hostnames, acceptance);
    if (hostnames.empty()) used.text = has_expired(waiver) ? "none: it has expired" : "none";
    table.rows.push_back({.cells = {{.text = waiver_text(waiver)}, {.text = waiver.reason}, used}});
  }
  return table;
}

Table tested_table(const Acceptance& acceptance) {
  Table table{.title = "What was tested",
              .remark =
                  "Times are for one node, over all of its runs. GPUs are tested in parallel, "
                  "and checks that only read the node's state take no time.",
              .headings = {{"Category"}, {"Nodes", Content::number}, {"Time"}, {"Checks"}}};
  for (const analysis::TestedCategory& category : acceptance.tested) {
    Strings checks;
    for (const std::string& id : category.checks) checks.push_back(id.substr(id.find('.') + 1));
    const std::string least = duration_text(category.least_seconds);
    const std::string most = duration_text(category.most_seconds);
    table.rows.push_back(
        {.cells = {{.text = category.name},
                   amount_cell(std::to_string(category.nodes), static_cast<double>(category.nodes)),
                   amount_cell(least == most ? most : fmt::format("{} to {}", least, most),
                               category.most_seconds),
                   {.text = join(checks, ", ")}},
         .quiet = true});
  }
  return table;
}

Table not_tested_table(const Acceptance& acceptance) {
  Table table{.title = "What was not tested", .headings = {{"Nodes"}, {"Checks"}, {"Why"}}};
  for (const analysis::NotTested& each : acceptance.not_tested) {
    table.rows.push_back({.cells = {hosts_cell(each.hostnames, acceptance),
                                    {.text = join(each.checks, ", ")},
                                    {.text = each.reason}}});
  }
  return table;
}

Table serials_table(const Acceptance& acceptance) {
  Table table{.title = "Serial numbers",
              .headings = {{"Node"}, {"GPU"}, {"Model"}, {"Serial number"}, {"UUID"}}};
  for (const DeliveredNode& node : acceptance.nodes) {
    if (node.current == nullptr) continue;
    for (const Part& part : node.current->parts) {
      if (part.kind != PartKind::gpu) continue;
      table.rows.push_back({.cells = {{.text = node.hostname},
                                      {.text = part.name},
                                      {.text = part.model},
                                      {.text = or_unknown(part.serial)},
                                      {.text = part.uuid}},
                            .quiet = true,
                            .minor = true});
    }
  }
  return table;
}

Table results_table(const Acceptance& acceptance) {
  Table table{.title = "Results",
              .headings = {{"Node"}, {"Run"}, {"Verdict"}, {"File"}, {"SHA-256"}}};
  for (const DeliveredNode& node : acceptance.nodes) {
    for (const auto& [digest, summary] : node.runs) {
      table.rows.push_back(
          {.cells = {{.text = node.hostname},
                     {.text = fmt::format("{}, {}{}, {}, gpuvet {}", digest->started,
                                          summary->level, digest->narrow ? " (partial)" : "",
                                          duration_text(summary->seconds), summary->tool_version)},
                     {.text = name_of(digest->verdict),
                      .tone = status_for(effect_for(digest->verdict))},
                     {.text = digest->source},
                     {.text = summary->sha256}},
           .quiet = digest->verdict == Verdict::pass,
           .minor = true});
    }
  }
  return table;
}

Strings acceptance_facts(const Acceptance& acceptance) {
  const analysis::AcceptanceTerms& terms = acceptance.terms;
  Strings facts;
  for (const auto& [key, value] : terms.labels) facts.push_back(fmt::format("{}: {}", key, value));
  facts.push_back(
      fmt::format("Report of {}, on {}", terms.date, provenance_text(acceptance.fleet.provenance)));
  facts.push_back(fmt::format("Required of each GPU: a complete run at the {} level or above",
                              name_of(terms.level)));
  facts.push_back(
      terms.policy_path.empty()
          ? "No --policy was given, so each result is judged by the policy stored in it"
          : fmt::format("Policy: {}, SHA-256 {}", terms.policy_path, terms.policy_sha256));
  if (acceptance.order.empty())
    facts.emplace_back("The policy states no order, so the parts were not checked against one");
  if (terms.expected_nodes.empty())
    facts.emplace_back("A node that gave no result is listed only with --expect-nodes");
  return facts;
}

std::string decisions_text(const Acceptance& acceptance) {
  const auto count = [&](Decision decision) {
    return std::ranges::count(acceptance.nodes, decision, &DeliveredNode::decision);
  };
  return fmt::format("{}: {} accepted, {} rejected, {} untested.",
                     count_text(acceptance.nodes.size(), "node"), count(Decision::accepted),
                     count(Decision::rejected), count(Decision::untested));
}

}  // namespace

Page page_of(const Acceptance& acceptance) {
  Page page{
      .title = "acceptance report",
      .verdict = acceptance.verdict,
      .outcome = decisions_text(acceptance),
      .facts = acceptance_facts(acceptance),
      .actions = acceptance_actions(acceptance),
      .tables = {decisions_table(acceptance), order_table(acceptance), waivers_table(acceptance),
                 tested_table(acceptance), not_tested_table(acceptance), serials_table(acceptance),
                 results_table(acceptance)},
      .is_for_signing = true};
  std::erase_if(page.tables, [](const Table& table) { return table.rows.empty(); });
  return page;
}

}  // namespace gpuvet::page
