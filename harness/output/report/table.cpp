#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/output/report/check_summary.hpp"
#include "harness/output/report/columns.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

std::string share_of_limit(const Metric& figure) {
  if (figure.peak > 0) return fmt::format("{:.0f}%", 100 * figure.value / figure.peak.value_or(1));
  return figure.judged.value_or(figure.peak.has_value()) ? "" : "unjudged";
}

TextRow row_for(const CheckSummary& check) {
  const Status status = check.gravest->status;
  TextRow row{{check.gravest->id}};
  if (check.worst != nullptr) {
    const Metric& figure = check.worst->metrics.front();
    row.insert(row.end(),
               {{figure_text(figure.value)},
                {figure.unit},
                {share_of_limit(figure)},
                {check.worst_gpu},
                {check.best == nullptr ? "" : figure_text(check.best->metrics.front().value)}});
  }
  row.resize(6);
  row.insert(row.end(), {{name_of(status), status}, {check.note}});
  return row;
}

bool only_follows_another(const Record* record) {
  if (record->status != Status::skip || record->findings.empty()) return false;
  const Finding& reason = record->findings.front();
  return !reason.caused_by.empty() || reason.code == "check.files_only";
}

std::vector<TextRow> rows_of(const Result& result) {
  std::vector<TextRow> rows;
  std::size_t left_out = 0;
  for (const CheckSummary& check : summaries_of(result)) {
    if (std::ranges::all_of(check.records, only_follows_another)) {
      ++left_out;
    } else {
      rows.push_back(row_for(check));
    }
  }
  if (left_out > 0) {
    const Record others{.id = count_text(left_out, "other check"), .status = Status::skip};
    rows.push_back(row_for({.gravest = &others}));
  }
  return rows;
}

std::string under_headings(std::vector<TextRow> rows, Style style) {
  if (rows.empty()) return {};
  const bool names_gpus =
      std::ranges::any_of(rows, [](const TextRow& row) { return !row[4].text.empty(); });
  rows.insert(rows.begin(), {{"CHECK"},
                             {names_gpus ? "WORST" : "FIGURE"},
                             {},
                             {"OF LIMIT"},
                             {"GPU"},
                             {"BEST"},
                             {"STATUS"},
                             {}});
  const ColumnLayout number{.to_the_right = true};
  std::vector<ColumnLayout> columns{{},
                                    {.to_the_right = true, .blanks_after = 1},
                                    {},
                                    number,
                                    number,
                                    number,
                                    {.blanks_after = 1},
                                    {}};
  drop_blank_columns(columns, rows);
  return in_columns(columns, std::move(rows), style);
}

}  // namespace

std::string table_text(const Result& result, Style style) {
  std::vector<TextRow> rows = rows_of(result);
  std::string whole = under_headings(rows, {.colour = style.colour});
  if (fitted(whole, style) == whole) return whole;
  // In a table of their own, the checks without a figure have room for their notes.
  const auto has_figure = [](const TextRow& row) { return !row[1].text.empty(); };
  std::vector<TextRow> figures;
  std::ranges::copy_if(rows, std::back_inserter(figures), has_figure);
  std::erase_if(rows, has_figure);
  const char* between = rows.empty() || figures.empty() ? "" : "\n";
  return under_headings(std::move(rows), style) + between +
         under_headings(std::move(figures), style);
}

}  // namespace gpuvet
