#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/output/page/page.hpp"

namespace gpuvet::page {
namespace {

using analysis::Cluster;
using analysis::ClusterNode;

Cell rail_cell(const RailOutcome& rail) {
  const double rate = std::min(rail.send_gb_s, rail.receive_gb_s);
  if (rail.cause == RailCause::none) return {.text = figure_text(rate), .order = rate};
  constexpr std::array arrows{"", " out", " in"};
  const bool is_open = rail.cause == RailCause::untested || rail.cause == RailCause::undecided;
  const Status tone = is_open ? Status::error : Status::fail;
  return {.text = replaced(name_of(rail.cause), "_", " ") +
                  arrows.at(static_cast<std::size_t>(rail.direction)),
          .order = -1,
          .tone = rail.minor ? Status::warn : tone};
}

/// Of the rails from `first` up to `end`.
Table matrix_table(const Cluster& cluster, std::size_t first, std::size_t end) {
  // The text has room for every node of a small cluster.
  constexpr std::size_t few_nodes = 32;
  Table table{.title = end == 0 ? "Nodes" : "Nodes by rails",
              .remark = end == 0 || first > 0
                            ? ""
                            : "Each port's GB/s in its slower direction, with its best partner.",
              .headings = {{"Node"}, {"Verdict"}}};
  if (first > 0) table.title += fmt::format(", from rail {}", first);
  for (std::size_t rail = first; rail < end; ++rail)
    table.headings.push_back({fmt::format("Rail {}", rail), Content::number});
  for (const ClusterNode& node : cluster.nodes) {
    const bool quiet = node.verdict == Verdict::pass;
    Row row{.cells = {{.text = node.hostname}, cell_for(node.verdict)},
            .quiet = quiet,
            .minor = quiet && cluster.nodes.size() > few_nodes};
    row.cells.resize(table.headings.size());
    for (const RailOutcome& rail : node.rails) {
      const auto place = static_cast<std::size_t>(rail.rail);
      if (first <= place && place < end) row.cells.at(2 + place - first) = rail_cell(rail);
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<Table> matrix_tables(const Cluster& cluster) {
  // A node with EFA has up to 32, which no page has room for.
  constexpr std::size_t rails_in_a_table = 16;
  std::size_t rails = 0;
  for (const ClusterNode& node : cluster.nodes) {
    for (const RailOutcome& rail : node.rails)
      rails = std::max(rails, static_cast<std::size_t>(rail.rail) + 1);
  }
  std::vector<Table> tables;
  for (std::size_t first = 0; first == 0 || first < rails; first += rails_in_a_table)
    tables.push_back(matrix_table(cluster, first, std::min(rails, first + rails_in_a_table)));
  return tables;
}

Table collectives_table(const Cluster& cluster) {
  const Strings figures{"all_reduce", "all_gather", "all_to_all"};
  Table table{.title = "NCCL, in GB/s", .headings = {{"Nodes"}, {"Outcome"}}};
  for (const std::string& name : figures)
    table.headings.push_back({replaced(name, "_", "-"), Content::number});
  for (const analysis::GroupRun& run : cluster.collectives) {
    Strings hosts;
    for (const std::size_t node : run.nodes) hosts.push_back(cluster.nodes.at(node).hostname);
    const std::string outcome = outcome_of(run);
    const bool passed = outcome == "pass";
    Row row{.cells = {{.text = some_of(hosts, 4), .order = static_cast<double>(hosts.size())},
                      {.text = outcome, .tone = passed ? Status::pass : Status::warn}},
            .quiet = passed,
            .minor = passed && hosts.size() == 2 && cluster.collectives.size() > 8};
    for (const std::string& name : figures) {
      const auto found = run.figures.find(name);
      row.cells.push_back(found == run.figures.end()
                              ? Cell{}
                              : Cell{.text = figure_text(found->second), .order = found->second});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

Page page_of(const Cluster& cluster) {
  std::vector<Verdict> verdicts;
  std::size_t gpus = 0;
  Strings again;
  for (const ClusterNode& node : cluster.nodes) {
    verdicts.push_back(node.verdict);
    gpus += node.gpus;
    if (!node.measured_again.empty()) again.push_back(node.hostname);
  }
  Page page{
      .title = "cluster",
      .verdict = cluster.verdict,
      .outcome = nodes_outcome(verdicts, gpus),
      .facts = {fmt::format("{} by {}, {}, {:.0f} s", count_text(cluster.nodes.size(), "host"),
                            cluster.engine, cluster.started, cluster.seconds)},
      .actions = actions_of(cluster.notes),
      .tables = matrix_tables(cluster)};
  if (cluster.rounds > 0) {
    page.facts.push_back(fmt::format("The rails took {} and {:.0f} s.",
                                     count_text(static_cast<std::size_t>(cluster.rounds), "round"),
                                     cluster.rounds_seconds));
  }
  if (!again.empty())
    page.facts.push_back(
        "Measured again, because they were slower than the others: " + some_of(again) + ".");
  if (!cluster.collectives.empty()) page.tables.push_back(collectives_table(cluster));
  return page;
}

}  // namespace gpuvet::page
