#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/base/pointers.hpp"
#include "harness/base/sorting.hpp"
#include "harness/output/page/drawings.hpp"
#include "harness/output/page/heat_columns.hpp"
#include "harness/output/report/labels.hpp"

namespace gpuvet::page {
namespace {

using analysis::Fleet;
using analysis::FleetNode;

Cell number_cell(double value) {
  return {.text = figure_text(value), .order = value};
}

/// The checks that are not fine, since a column may stand for several.
std::string heat_hint(const Fleet& fleet, const FleetNode& node) {
  Strings lines;
  for (std::size_t i = 0; i < fleet.checks.size(); ++i) {
    if (node.heat.at(i) > analysis::Heat::fine)
      lines.push_back(fleet.checks[i] + ": " + heat_text(node.heat[i]));
  }
  return some_of(lines, 16, "\n");
}

Table nodes_table(const Fleet& fleet) {
  const std::vector<HeatColumn> columns = heat_columns(fleet);
  Strings titles;
  for (const HeatColumn& column : columns) titles.push_back(column.title);
  Table table{.title = "Nodes",
              .headings = {{"Node"},
                           {"Verdict"},
                           {"", Content::drawing, heat_titles(titles)},
                           {"Worst figure"},
                           {"Vs. the fleet", Content::number}},
              .legend = heat_legend()};
  std::vector<const FleetNode*> nodes = pointers_to(fleet.nodes);
  sort_stably(nodes, std::greater{}, [](const FleetNode* node) {
    return std::pair(node->verdict, node->verdict == Verdict::fail ? node->weakest_reach : 0);
  });
  for (const FleetNode* node : nodes) {
    const bool quiet = node->verdict == Verdict::pass;
    Row row{.cells = {{.text = node->run->hostname},
                      cell_for(node->verdict),
                      {.order = node->weakest_reach,
                       .drawing = heat_row(heat_by_column(*node, columns)),
                       .hint = heat_hint(fleet, *node)},
                      {},
                      {}},
            .quiet = quiet,
            // The findings name the nodes that only drift.
            .minor = node->verdict <= Verdict::warn};
    if (node->weakest != nullptr) {
      row.cells[3].text = figure_name(*node->weakest);
      row.cells[4] = {.text = analysis::change_text(node->weakest_change),
                      .order = node->weakest_change};
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table group_table(const analysis::ModelGroup& group) {
  const std::size_t nodes =
      std::ranges::max_element(group.figures, {}, &analysis::Distribution::nodes)->nodes;
  Table table{.title = fmt::format("{} x {}", group.cards, model_text(*group.model)),
              .remark = nodes < analysis::enough_values
                            ? "With fewer than eight nodes, each threshold is a fixed tolerance."
                            : "Each threshold comes from how much these nodes vary.",
              .headings = {{"Figure"},
                           {"Typical", Content::number},
                           {"Unit"},
                           {"Of limit", Content::number},
                           {"Spread", Content::number},
                           {"Worst", Content::number},
                           {"Threshold", Content::number},
                           {"Slow", Content::number},
                           {"Distribution, and the threshold", Content::drawing}},
              .folds_minor_rows = true};
  for (const analysis::Distribution& figure : group.figures) {
    const analysis::Series& series = *figure.series;
    const double spread = analysis::percent_of(figure.reference.deviation);
    Cell slow{.text = fmt::format("{} of {}", figure.slow_cards, figure.cards),
              .order = static_cast<double>(figure.slow_cards)};
    if (figure.slow_cards > 0) slow.tone = status_for(series.noise.effect);
    table.rows.push_back(
        {.cells = {{.text = figure_name(series)},
                   number_cell(figure.reference.centre),
                   {.text = series.unit},
                   {.text = share_text(figure.share), .order = figure.share},
                   {.text = fmt::format("{:.2f}%", spread), .order = spread},
                   number_cell(series.better == Better::lower ? figure.highest : figure.lowest),
                   number_cell(figure.threshold),
                   slow,
                   {.drawing = histogram(figure)}},
         .quiet = figure.slow_cards == 0,
         .minor = figure.slow_cards == 0 &&
                  (!series.headline || (figure.share <= 0 && group.figures.size() > 20))});
  }
  sort_stably(table.rows, {}, &Row::quiet);
  return table;
}

std::string outcome_of(const Fleet& fleet) {
  std::vector<Verdict> verdicts;
  std::size_t gpus = 0;
  for (const FleetNode& node : fleet.nodes) {
    verdicts.push_back(node.verdict);
    gpus += gpu_count(*node.run);
  }
  return nodes_outcome(verdicts, gpus);
}

}  // namespace

Page page_of(const Fleet& fleet) {
  Page page{.title = "fleet",
            .verdict = fleet.verdict,
            .outcome = outcome_of(fleet),
            .facts = {provenance_text(fleet.provenance)},
            .actions = actions_of(fleet.notes)};
  if (fleet.provenance.results > fleet.nodes.size()) {
    page.facts.front() += "; a failure stands until that check passes again";
  }
  page.tables.push_back(nodes_table(fleet));
  for (const analysis::ModelGroup& group : fleet.groups) page.tables.push_back(group_table(group));
  return page;
}

}  // namespace gpuvet::page
