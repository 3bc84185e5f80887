#include "harness/output/report/trials_text.hpp"

#include <fmt/format.h>

#include "harness/base/escape.hpp"
#include "harness/output/report/columns.hpp"

namespace gpuvet {

Strings setup_cells(const Setup& setup) {
  Strings cells{mode_text(setup.mode), std::to_string(setup.clients)};
  if (!has_figures(setup)) {
    const std::string code = setup.stop ? setup.stop->code : "";
    cells.push_back(setup.lacks_mps ? "unconfirmed"
                                    : replaced(code.substr(code.find('.') + 1), "_", " "));
    cells.resize(setup_headings.size());
    return cells;
  }
  const std::string least = fmt::format("{:.1f}", setup.least_slowdown);
  const std::string most = fmt::format("{:.1f}", setup.most_slowdown);
  cells.insert(cells.end(),
               {figure_text(setup.throughput),
                setup.throughputs.size() > 1 ? fmt::format("{:.1f}%", 100 * spread_of(setup)) : "",
                fmt::format("{:.2f}", setup.gain), least == most ? least : least + "-" + most,
                fmt::format("{:.2f}", setup.fairness),
                setup.memory_bytes ? bytes_text(*setup.memory_bytes) : "",
                setup.joules_each ? figure_text(*setup.joules_each) : ""});
  return cells;
}

std::string trials_text(const Record& record, Style style) {
  if (record.trials.empty()) return {};
  std::vector<TextRow> rows(1);
  for (const char* heading : setup_headings) rows.front().push_back({heading});
  for (const Setup& setup : setups_of(record.trials)) {
    TextRow& row = rows.emplace_back();
    for (const std::string& cell : setup_cells(setup)) row.push_back({cell});
  }
  std::vector<ColumnLayout> layout(setup_headings.size(), {.to_the_right = true});
  layout.front() = {};
  return in_columns(layout, std::move(rows), style) + '\n';
}

}  // namespace gpuvet
