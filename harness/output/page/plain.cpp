#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/output/page/page.hpp"
#include "harness/output/report/columns.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/wrap.hpp"

/// A page without its drawings and its minor rows.
namespace gpuvet::page {
namespace {

constexpr std::size_t most_actions = 40;
constexpr std::size_t most_rows = 200;

struct Grid {
  std::vector<ColumnLayout> columns;
  /// The headings come first.
  std::vector<TextRow> lines;
  std::string footer;
};

Grid grid_of(const Table& table) {
  std::vector<const Row*> rows;
  for (const Row& row : table.rows) {
    if (!row.minor) rows.push_back(&row);
  }
  Grid grid;
  if (rows.size() > most_rows) {
    grid.footer =
        fmt::format("And {} more; use --format html or json to see all.", rows.size() - most_rows);
    rows.resize(most_rows);
  }
  grid.lines.resize(rows.size() + 1);
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    const auto is_blank = [&](const Row* row) { return row->cells.at(column).text.empty(); };
    if (std::ranges::all_of(rows, is_blank)) continue;
    grid.columns.push_back({.to_the_right = table.headings[column].content == Content::number});
    grid.lines.front().push_back({.text = table.headings[column].text});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Cell& cell = rows[i]->cells[column];
      grid.lines[i + 1].push_back({.text = cell.text, .tone = cell.tone});
    }
  }
  return grid;
}

std::string table_as_text(const Table& table, Style style) {
  Grid grid = grid_of(table);
  if (grid.lines.size() == 1 && table.remark.empty()) return {};
  std::string text = printable(table.title) + '\n';
  if (!table.remark.empty()) text += wrapped("", table.remark, style);
  if (grid.lines.size() == 1) return text + '\n';
  for (TextCell& heading : grid.lines.front()) heading.text = as_heading(heading.text);
  text += in_columns(grid.columns, grid.lines, style);
  return text + (grid.footer.empty() ? "" : grid.footer + '\n') + '\n';
}

std::string table_as_markdown(const Table& table) {
  const Grid grid = grid_of(table);
  if (grid.lines.size() == 1 && table.remark.empty()) return {};
  std::string text = "\n## " + markdown_text(table.title) + '\n';
  if (!table.remark.empty()) text += '\n' + markdown_text(table.remark) + '\n';
  if (grid.lines.size() == 1) return text;
  text += '\n';
  for (const auto& line : grid.lines) {
    for (const TextCell& cell : line) text += "| " + markdown_text(cell.text) + ' ';
    text += "|\n";
    if (&line != &grid.lines.front()) continue;
    for (const ColumnLayout& column : grid.columns) text += column.to_the_right ? "|--:" : "|---";
    text += "|\n";
  }
  return grid.footer.empty() ? text : text + '\n' + grid.footer + '\n';
}

std::string action_as_markdown(const Action& action) {
  std::string text =
      fmt::format("\n**{}** {}: {}\n\n", effect_word(action.finding),
                  markdown_text(title_of(action)), markdown_text(action.finding.summary));
  const ActionLines lines = lines_of(action);
  for (const std::string& line : lines.evidence) text += "- " + markdown_text(line) + '\n';
  for (const auto& [label, line] : lines.labelled) {
    text += fmt::format("- **{}:** {}\n", label, markdown_text(line));
  }
  return text;
}

std::string actions_as(const Actions& actions, const auto& format) {
  std::string text;
  for (std::size_t i = 0; i < std::min(actions.size(), most_actions); ++i) {
    text += format(actions[i]);
  }
  if (actions.size() <= most_actions) return text;
  return text + fmt::format("\nAnd {}; use --format json to see all.\n\n",
                            count_text(actions.size() - most_actions, "more finding"));
}

}  // namespace

std::string as_text(const Page& page, Style style) {
  std::string text;
  for (const std::string& fact : page.facts) text += printable(fact) + '\n';
  text += '\n';
  for (const Table& table : page.tables) text += table_as_text(table, style);
  text += actions_as(page.actions, [&](const Action& each) { return action_text(each, style); });
  return fitted(text + verdict_word(page.verdict, style) + ": " + printable(page.outcome) + '\n',
                style);
}

std::string as_markdown(const Page& page) {
  std::string text = fmt::format("# {}: {}\n\n{}\n\n", verdict_word(page.verdict, {}),
                                 markdown_text(page.title), markdown_text(page.outcome));
  for (const std::string& fact : page.facts) text += "- " + markdown_text(fact) + '\n';
  if (!page.actions.empty())
    text += "\n## What to do\n" + actions_as(page.actions, action_as_markdown);
  for (const Table& table : page.tables) text += table_as_markdown(table);
  return text;
}

Cell cell_for(Verdict verdict) {
  return {.text = name_of(verdict),
          .order = static_cast<int>(verdict),
          .tone = status_for(effect_for(verdict))};
}

std::string provenance_text(const analysis::Provenance& from) {
  const Strings& hosts = from.hostnames;
  return fmt::format("{} of {}, {}", count_text(from.results, "result"),
                     hosts.size() == 1 ? hosts.front() : count_text(hosts.size(), "node"),
                     from.first_started == from.last_started
                         ? from.first_started
                         : from.first_started + " to " + from.last_started);
}

std::string nodes_outcome(const std::vector<Verdict>& verdicts, std::size_t gpus) {
  std::map<Verdict, std::size_t, std::greater<>> counts;
  for (const Verdict verdict : verdicts) ++counts[verdict];
  Strings parts;
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  return fmt::format("{} with {}: {}.", count_text(verdicts.size(), "node"),
                     count_text(gpus, "GPU"), join(parts, ", "));
}

std::string share_text(double share) {
  return share > 0 ? fmt::format("{:.1f}%", 100 * share) : "";
}

}  // namespace gpuvet::page
