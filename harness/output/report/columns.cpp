#include "harness/output/report/columns.hpp"

#include <algorithm>
#include <cctype>

#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

struct Column {
  /// Its place in a row.
  std::size_t index = 0;
  ColumnLayout layout;
  std::size_t width = 0;
  /// The least that wrapping its cells can make it.
  std::size_t narrowest = 0;
};

/// Columns that are printed side by side.
struct Band {
  std::vector<Column> columns;
  /// The last column has no width of its own. A cell of it that does not fit goes under its row.
  bool spills = false;
};

std::vector<Column> measured(const std::vector<ColumnLayout>& layouts,
                             const std::vector<TextRow>& rows) {
  // Text in a narrower column is harder to read than text under its row.
  constexpr std::size_t readable = 24;
  std::vector<Column> columns;
  columns.reserve(layouts.size());
  for (const ColumnLayout& layout : layouts)
    columns.push_back({.index = columns.size(), .layout = layout, .width = layout.least_width});
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      Column& column = columns.at(i);
      const std::size_t size = display_width(row[i].text);
      column.width = std::max(column.width, size);
      if (&row != &rows.front()) {
        const bool stays_whole = i == 0 || column.layout.to_the_right;
        column.narrowest =
            std::max(column.narrowest, stays_whole ? size : std::min(size, readable));
      }
      for (const std::string& word : words(row[i].text))
        column.narrowest = std::max(column.narrowest, display_width(word));
    }
  }
  return columns;
}

std::size_t width_of(const Band& band) {
  std::size_t width = band.spills ? 0 : band.columns.back().width;
  for (std::size_t i = 0; i + 1 < band.columns.size(); ++i) {
    const bool is_followed = !band.spills || i + 2 < band.columns.size();
    width += band.columns[i].width + (is_followed ? band.columns[i].layout.blanks_after : 0);
  }
  return width;
}

/// Narrows the widest column, again and again. Nothing if the band cannot be made to fit.
std::optional<Band> narrowed_to(std::size_t width, Band band) {
  for (Column& column : band.columns) {
    column.width = std::min(column.width, std::max(width, column.narrowest));
  }
  const auto spare = [](const Column& each) {
    return each.width > each.narrowest ? each.width : 0;
  };
  while (width_of(band) > width) {
    Column& widest = *std::ranges::max_element(
        band.columns.begin(), band.columns.end() - (band.spills ? 1 : 0), {}, spare);
    if (spare(widest) == 0) return std::nullopt;
    --widest.width;
  }
  return band;
}

bool ends_in_text(const std::vector<Column>& columns) {
  return columns.size() > 1 && !columns.back().layout.to_the_right;
}

/// The first column may become as narrow as `least_first`, with its longer cells above their rows.
std::optional<Band> band_of(std::vector<Column> columns, std::size_t width, bool may_spill,
                            std::size_t least_first) {
  constexpr std::size_t short_cell = 12;
  may_spill = may_spill && ends_in_text(columns) && columns.back().width > short_cell;
  if (auto band = narrowed_to(width, {.columns = columns})) return band;
  if (may_spill) {
    if (auto band = narrowed_to(width, {.columns = columns, .spills = true})) return band;
  }
  Band tight{.columns = std::move(columns), .spills = may_spill};
  for (Column& column : tight.columns) {
    column.width = column.narrowest;
    column.layout.blanks_after = 1;
  }
  Column& first = tight.columns.front();
  first.narrowest = std::min(first.narrowest, least_first);
  return narrowed_to(width, std::move(tight));
}

std::vector<Band> bands_of(const std::vector<Column>& columns, std::size_t width) {
  if (width == 0 || columns.size() == 1) return {{.columns = columns}};
  if (auto whole = band_of(columns, width, true, 2)) return {*whole};
  std::vector<Band> bands;
  for (std::size_t next = 1; next < columns.size();) {
    // A band takes one column even if that is too wide.
    std::vector<Column> taken{columns.front(), columns[next++]};
    Band band =
        band_of(taken, width, true, width / 2).value_or(Band{.columns = taken, .spills = true});
    for (; next < columns.size(); ++next) {
      taken.push_back(columns[next]);
      auto wider = band_of(taken, width, next + 1 == columns.size(), width / 2);
      if (!wider) break;
      band = std::move(*wider);
    }
    bands.push_back(std::move(band));
  }
  return bands;
}

TextCell cell_at(const TextRow& row, const Column& column) {
  return column.index < row.size() ? row[column.index] : TextCell{};
}

std::string painted(const TextCell& cell, const std::string& part, Style style) {
  return cell.tone && !part.empty() ? style.paint(*cell.tone, part) : part;
}

/// Adds a cell to the lines of its row, which all get `start` columns before it.
void put_cell(Strings& lines, std::size_t start, const TextCell& cell, const Column& column,
              Style style) {
  const Strings parts = display_width(cell.text) <= column.width ? Strings{cell.text}
                                                                 : broken(cell.text, column.width);
  lines.resize(std::max(lines.size(), parts.size()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    const std::size_t indent =
        start + (column.layout.to_the_right ? column.width - display_width(parts[i]) : 0);
    lines[i].append(indent - display_width(lines[i]), ' ');
    lines[i] += painted(cell, parts[i], style);
  }
}

std::string row_text(const TextRow& row, const Band& band, Style style) {
  std::string above;
  std::string under;
  Strings lines;
  std::size_t start = 0;
  for (const Column& column : band.columns) {
    const TextCell cell = cell_at(row, column);
    const std::size_t size = display_width(cell.text);
    if (band.spills && &column == &band.columns.back()) {
      if (start + size <= style.width) {
        put_cell(lines, start, cell, {.width = size}, style);
      } else if (size > 0) {
        under = wrapped("    ", cell.text, style);
      }
    } else if (&column == &band.columns.front() && size > column.width) {
      above = painted(cell, cell.text, style) + '\n';
    } else {
      put_cell(lines, start, cell, column, style);
    }
    start += column.width + column.layout.blanks_after;
  }
  const std::string text = join(lines, "\n");
  return fitted(above + (text.empty() ? "" : text + '\n'), style) + under;
}

}  // namespace

std::string in_columns(const std::vector<ColumnLayout>& columns, std::vector<TextRow> rows,
                       Style style) {
  if (columns.empty()) return {};
  for (TextRow& row : rows) {
    for (TextCell& cell : row) cell.text = printable(cell.text);
  }
  std::string text;
  for (const Band& band : bands_of(measured(columns, rows), style.width)) {
    if (!text.empty()) text += '\n';
    for (const TextRow& row : rows) text += row_text(row, band, style);
  }
  return text;
}

std::string as_heading(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

void drop_blank_columns(std::vector<ColumnLayout>& columns, std::vector<TextRow>& rows) {
  for (auto column = std::ssize(columns) - 1; column >= 0; --column) {
    const auto is_blank = [&](const TextRow& row) {
      return row.at(static_cast<std::size_t>(column)).text.empty();
    };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_blank)) continue;
    columns.erase(columns.begin() + column);
    for (TextRow& row : rows) row.erase(row.begin() + column);
  }
}

}  // namespace gpuvet
