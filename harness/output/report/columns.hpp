#pragma once

#include "harness/output/report/style.hpp"

namespace gpuvet {

struct ColumnLayout {
  bool to_the_right = false;
  std::size_t least_width = 0;
  std::size_t blanks_after = 2;
};

struct TextCell {
  std::string text;
  /// Colours it.
  std::optional<Status> tone;
};
using TextRow = std::vector<TextCell>;

/// A line for each row, made printable, with each column as wide as its widest cell.
///
/// Where that is wider than the style's width, nothing is cut. In this order: text and headings
/// wrap within their columns; the last cell goes under its row; the columns close up, and a long
/// first cell goes above its row; and the table is split in several, each of which repeats the
/// first column.
std::string in_columns(const std::vector<ColumnLayout>& columns, std::vector<TextRow> rows,
                       Style style = {});

/// In capitals.
std::string as_heading(std::string text);

/// Removes each column that is blank in all rows but the first, which has the headings.
void drop_blank_columns(std::vector<ColumnLayout>& columns, std::vector<TextRow>& rows);

}  // namespace gpuvet
