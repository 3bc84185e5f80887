#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/text.hpp"

/// Tables as spreadsheets and scripts save them.
namespace gpuvet::csv {

struct Row {
  std::size_t line = 0;
  /// Trimmed.
  Strings cells;
};

struct Table {
  char delimiter = ',';
  Strings header;
  /// Each as wide as the header.
  std::vector<Row> rows;
  /// Lines below the header that are no data, such as a footer.
  std::vector<std::size_t> passed_over;
};

/// The header is the first row that has a cell named `column`; what is above it is a title.
/// Throws InputError, starting with `source`.
Table parse(std::string_view text, const std::string& column, const std::string& source);

/// Case and blanks do not count. Throws InputError if no column, or more than one, has the name.
std::size_t column_of(const Table& table, const std::string& name, const std::string& source);

struct Numbers {
  /// By row. Absent for an empty cell, and for one such as "N/A".
  std::vector<std::optional<double>> values;
  /// What follows every number, as in "54.1 GB/s".
  std::string unit;
};

/// `decimal` is '.' or ',', or zero to tell it from the table. Throws InputError, with the line,
/// for a cell that is no number or could be read in two ways.
Numbers numbers_in(const Table& table, std::size_t column, char decimal, const std::string& source);

}  // namespace gpuvet::csv
