#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "harness/base/embedded.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/output/page/page.hpp"
#include "harness/output/report/text_report.hpp"
#include "page_assets.hpp"

namespace gpuvet::page {
namespace {

/// The rest are folded away, so that the tables stay within reach.
constexpr std::size_t actions_in_sight = 5;
constexpr std::size_t most_articles = 500;
constexpr std::size_t quiet_rows_in_sight = 32;

std::string element(const char* tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag, markup_text(text));
}

std::string action_html(const Action& action) {
  const Effect effect = effect_of(action.finding);
  std::string html =
      fmt::format(R"(<article class="{}"><h3><b>{}</b> {}</h3>{})", name_of(status_for(effect)),
                  effect_word(action.finding), markup_text(title_of(action)),
                  element("p", action.finding.summary));
  const ActionLines lines = lines_of(action);
  if (!lines.evidence.empty()) html += "<ul>";
  for (const std::string& line : lines.evidence) html += element("li", line);
  if (!lines.evidence.empty()) html += "</ul>";
  for (const auto& [label, line] : lines.labelled) {
    html += fmt::format("<p><b>{}:</b> {}</p>", label, markup_text(line));
  }
  return html + "</article>\n";
}

std::string actions_html(const Actions& actions, std::size_t most) {
  if (actions.empty()) return {};
  std::string html = "<section id=\"actions\"><h2>What to do</h2>\n";
  for (std::size_t i = 0; i < std::min(actions.size(), most); ++i) {
    if (i == actions_in_sight) {
      html += fmt::format("<details><summary>{}</summary>",
                          count_text(actions.size() - i, "more finding"));
    }
    html += action_html(actions[i]);
  }
  if (actions.size() > most) html += "<p>For the rest, use --format json.</p>";
  return html + (actions.size() > actions_in_sight ? "</details>" : "") + "</section>\n";
}

/// Such as a path or a digest, which may be broken anywhere. A UUID or a figure's name is not.
bool has_long_word(const std::string& text) {
  const Strings parts = words(text);
  const std::size_t longest = parts.size() > 3 ? 24 : 40;
  return std::ranges::any_of(parts, [&](const std::string& each) { return each.size() > longest; });
}

std::string cell_html(const Cell& cell, Content content) {
  std::string html = "<td";
  if (has_long_word(cell.text)) {
    html += R"( class="long")";
  } else if (content == Content::number) {
    html += R"( class="number")";
  } else if (!cell.drawing.markup.empty()) {
    html += R"( class="drawing")";
  }
  if (cell.order && std::isfinite(*cell.order)) {
    html += fmt::format(R"( data-order="{:.7g}")", *cell.order);
  }
  if (!cell.hint.empty()) html += fmt::format(R"( title="{}")", markup_text(cell.hint));
  std::string text = markup_text(cell.text);
  if (cell.tone) text = fmt::format(R"(<span class="{}">{}</span>)", name_of(*cell.tone), text);
  return html + '>' + cell.drawing.markup + text + "</td>";
}

/// Without the columns that are blank in all of these rows.
std::string rows_html(const Table& table, const std::vector<const Row*>& rows) {
  if (rows.empty()) return {};
  std::vector<std::size_t> columns;
  std::string html = R"(<div class="rows"><table><thead><tr>)";
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    const auto is_blank = [&](const Row* row) {
      return i >= row->cells.size() ||
             (row->cells[i].text.empty() && row->cells[i].drawing.markup.empty());
    };
    if (std::ranges::all_of(rows, is_blank)) continue;
    columns.push_back(i);
    const Heading& heading = table.headings[i];
    html += fmt::format(R"(<th scope="col"{}>{}{}</th>)",
                        heading.content == Content::number ? R"( class="number")" : "",
                        heading.drawing.markup, markup_text(heading.text));
  }
  html += "</tr></thead><tbody>\n";
  for (const Row* row : rows) {
    html += row->quiet ? "<tr class=\"quiet\">" : "<tr>";
    for (const std::size_t i : columns) {
      html +=
          i < row->cells.size() ? cell_html(row->cells[i], table.headings[i].content) : "<td></td>";
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

std::string table_html(const Table& table) {
  const auto may_fold = [&](const Row& row) {
    return row.minor && (row.quiet || table.folds_minor_rows);
  };
  const bool folds =
      table.folds_minor_rows ||
      std::cmp_greater(std::ranges::count_if(table.rows, may_fold), quiet_rows_in_sight);
  std::vector<const Row*> shown;
  std::vector<const Row*> folded;
  for (const Row& row : table.rows) (folds && may_fold(row) ? folded : shown).push_back(&row);
  std::string html = "<section class=\"table\">" + element("h2", table.title);
  if (!table.remark.empty()) html += element("p", table.remark);
  if (!table.legend.markup.empty()) html += "<p class=\"legend\">" + table.legend.markup + "</p>";
  html += rows_html(table, shown);
  if (!folded.empty()) {
    html += fmt::format("<details{}><summary>{}{}</summary>{}</details>",
                        table.folds_minor_rows ? R"( class="reference")" : "",
                        count_text(folded.size(), shown.empty() ? "row" : "more row"),
                        std::ranges::all_of(folded, &Row::quiet) ? ", none flagged" : "",
                        rows_html(table, folded));
  }
  return html + "</section>\n";
}

}  // namespace

std::string as_html(const Page& page) {
  const std::string verdict = verdict_word(page.verdict, {});
  std::string html = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: {1}</title>
<style>{2}</style></head><body>
<header class="{3}"><h1><b id="verdict">{0}</b> {1}</h1><p>{4}</p></header>
<ul class="facts">)",
      verdict, markup_text(page.title), assets::style,
      name_of(status_for(effect_for(page.verdict))), markup_text(page.outcome));
  for (const std::string& fact : page.facts) html += element("li", fact);
  html += "</ul>\n" +
          actions_html(page.actions, page.is_for_signing ? page.actions.size() : most_articles) +
          R"(<nav hidden>
<input id="filter" type="search" placeholder="Filter rows" aria-label="Filter rows">
<label><input id="problems" type="checkbox"> Only problems</label>
<output id="shown"></output></nav>
)";
  for (const Table& table : page.tables) html += table_html(table);
  if (page.is_for_signing) {
    html += R"(<section class="signatures"><h2>Sign-off</h2>
<p>For the customer: name, date and signature</p><p>For the vendor: name, date and signature</p>
</section>
)";
  }
  return html + fmt::format("<footer>gpuvet {}</footer>\n<script>{}</script></body></html>\n",
                            embedded::version, assets::script);
}

}  // namespace gpuvet::page
