#include "harness/output/page/check_grid.hpp"

#include <fmt/format.h>

#include <set>
#include <span>

#include "harness/base/enum_names.hpp"
#include "harness/base/sorting.hpp"
#include "harness/output/page/drawings.hpp"
#include "harness/output/report/check_summary.hpp"

namespace gpuvet::page {
namespace {

bool is_of_single_gpus(const CheckSummary& check) {
  std::set<int> gpus;
  return std::ranges::all_of(check.records, [&](const Record* record) {
    return record->gpus.size() == 1 && gpus.insert(record->gpus.front()).second;
  });
}

std::string all_figures_text(const Record& record) {
  Strings lines;
  if (const std::string note = note_of(record); !note.empty()) lines.push_back(note);
  if (!shows_figures(record)) return join(lines, "\n");
  for (const Metric& metric : record.metrics) {
    lines.push_back(metric.name + ": " + amount_text(metric.value, metric.unit));
    if (metric.peak > 0)
      lines.back() += ", " + share_text(metric.value / metric.peak.value_or(1)) + " of the limit";
  }
  return join(lines, "\n");
}

Cell grid_cell(const Record& record) {
  Cell cell = check_status_cell(record);
  if (shows_figures(record)) {
    const double value = record.metrics.front().value;
    if (record.status == Status::pass) cell = {};
    cell.text = trim(figure_text(value) + " " + cell.text);
    cell.order = value;
  }
  cell.hint = all_figures_text(record);
  return cell;
}

Row grid_row(const CheckSummary& check, std::span<const int> gpus) {
  Row row{.cells = {{.text = check.gravest->id}},
          .quiet = std::ranges::all_of(check.records,
                                       [](const Record* each) { return is_quiet(*each); })};
  for (const int gpu : gpus) {
    const auto found = std::ranges::find(check.records, std::vector{gpu}, &Record::gpus);
    row.cells.push_back(found == check.records.end() ? Cell{} : grid_cell(**found));
  }
  if (check.worst != nullptr) {
    const Metric& figure = check.worst->metrics.front();
    const auto [share, picture] = limit_cells(figure, check.worst->status);
    row.cells.insert(row.cells.end(),
                     {{.text = figure.unit},
                      {.text = check.worst_gpu.empty() ? "" : "GPU " + check.worst_gpu},
                      share,
                      picture});
  }
  row.cells.resize(gpus.size() + 5);
  row.cells.push_back({.text = check.note});
  return row;
}

Table grid_table(const std::vector<CheckSummary>& checks, std::span<const int> gpus,
                 bool has_all_gpus) {
  Table table{.title = has_all_gpus
                           ? "Checks by GPU"
                           : fmt::format("Checks of GPUs {} to {}", gpus.front(), gpus.back()),
              .headings = {{"Check"}}};
  if (std::ranges::any_of(checks, [](const CheckSummary& each) { return each.worst != nullptr; })) {
    table.legend = {
        "A figure with no word beside it passed. The bar is the worst GPU's share of its "
        "physical limit, with a tick where the check would fail. <i>Point at a cell for all of its "
        "figures.</i>"};
  }
  for (const int gpu : gpus)
    table.headings.push_back({fmt::format("GPU {}", gpu), Content::number});
  table.headings.insert(
      table.headings.end(),
      {{"Unit"}, {"Worst"}, {"Of limit", Content::number}, {"", Content::drawing}, {"Note"}});
  for (const CheckSummary& check : checks) {
    if (is_of_single_gpus(check)) table.rows.push_back(grid_row(check, gpus));
  }
  return table;
}

Table node_checks_table(const std::vector<CheckSummary>& checks) {
  Table table{.title = "Checks of the whole node",
              .headings = {{"Check"},
                           {"Status"},
                           {"Figure", Content::number},
                           {"Of limit", Content::number},
                           {"", Content::drawing},
                           {"Note"}}};
  for (const CheckSummary& check : checks) {
    if (is_of_single_gpus(check)) continue;
    for (const Record* record : check.records) {
      Row row{.cells = {{.text = record->id}, check_status_cell(*record)},
              .quiet = is_quiet(*record)};
      if (shows_figures(*record)) {
        const Metric& figure = record->metrics.front();
        const auto [share, picture] = limit_cells(figure, record->status);
        row.cells.insert(row.cells.end(), {{.text = amount_text(figure.value, figure.unit),
                                            .order = figure.value,
                                            .hint = all_figures_text(*record)},
                                           share,
                                           picture});
      }
      row.cells.resize(table.headings.size());
      row.cells.back().text = note_of(*record);
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

}  // namespace

Cell check_status_cell(const Record& record) {
  const Effect effect = effect_for(record.status, record.required);
  return {.text = effect == Effect::not_applicable ? "n/a" : name_of(record.status),
          .order = static_cast<int>(effect),
          .tone = record.status};
}

bool is_quiet(const Record& record) {
  return verdict_for(record.status, record.required) == Verdict::pass;
}

std::string note_of(const Record& record) {
  if (record.status == Status::pass || record.findings.empty()) return record.note;
  return std::ranges::max_element(record.findings, {}, effect_of)->summary;
}

std::array<Cell, 2> limit_cells(const Metric& metric, Status tone) {
  const double peak = metric.peak.value_or(0);
  if (peak <= 0) return {Cell{.text = metric.judged.value_or(false) ? "" : "unjudged"}, Cell{}};
  const double share = metric.value / peak;
  return {Cell{.text = share_text(share), .order = share},
          Cell{.order = share, .drawing = bar(share, metric.floor.value_or(0) / peak, tone)}};
}

std::vector<Table> check_grids(const Result& result) {
  // A node with MIG can have 56.
  constexpr std::size_t gpus_in_a_table = 8;
  const std::vector<CheckSummary> checks = summaries_of(result);
  std::set<int> seen;
  for (const Record& record : result.checks) seen.insert(record.gpus.begin(), record.gpus.end());
  const std::vector<int> gpus(seen.begin(), seen.end());
  std::vector<Table> tables;
  for (std::size_t first = 0; first < gpus.size(); first += gpus_in_a_table) {
    const auto some =
        std::span(gpus).subspan(first, std::min(gpus_in_a_table, gpus.size() - first));
    Result part{.checks = result.checks};
    std::erase_if(part.checks, [&](const Record& each) {
      return each.gpus.size() == 1 && std::ranges::count(some, each.gpus.front()) == 0;
    });
    tables.push_back(grid_table(summaries_of(part), some, some.size() == gpus.size()));
  }
  tables.push_back(node_checks_table(checks));
  for (Table& table : tables) sort_stably(table.rows, {}, &Row::quiet);
  return tables;
}

}  // namespace gpuvet::page
