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
std::string in_columns(std::vector<ColumnLayout> columns, std::vector<TextRow> rows,
                       Style style = {});

}  // namespace gpuvet
