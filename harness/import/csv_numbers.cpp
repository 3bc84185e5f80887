#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "harness/base/escape.hpp"
#include "harness/base/input_error.hpp"
#include "harness/import/csv.hpp"

namespace gpuvet::csv {
namespace {

constexpr auto nowhere = std::string::npos;

/// A cell taken apart: "1.234,5", "e3" and "GB/s".
struct NumberParts {
  std::string digits;
  std::string exponent;
  std::string unit;
};

NumberParts spelling_of(std::string cell) {
  cell = replaced(replaced(cell, "\u2212", "-"), "\u2019", "'");
  // The apostrophe is how a spreadsheet marks text.
  cell.erase(0, cell.starts_with('+') || cell.starts_with('\'') ? 1 : 0);
  const auto end = std::min(cell.find_first_not_of("0123456789.,' ", cell.starts_with('-') ? 1 : 0),
                            cell.size());
  NumberParts spelling{.digits = trim(cell.substr(0, end)), .unit = cell.substr(end)};
  if (any_glob_matches({"[eE][0-9]*", "[eE][-+][0-9]*"}, spelling.unit)) {
    const auto length = spelling.unit.find_first_not_of("0123456789", 2);
    spelling.exponent = spelling.unit.substr(0, length);
    spelling.unit.erase(0, length);
  }
  spelling.unit = trim(spelling.unit);
  return spelling;
}

/// Whether the part before the decimal mark has no separators, or groups of three.
bool is_well_grouped(const std::string& whole) {
  const auto first = whole.find_first_not_of("-0123456789");
  if (first == nowhere) return true;
  const Strings groups = split(whole.substr(whole.starts_with('-') ? 1 : 0), whole[first]);
  return !groups.front().empty() && groups.front().size() <= 3 && groups.front().front() != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](const std::string& group) {
           return glob_matches("[0-9][0-9][0-9]", group);
         });
}

std::optional<double> read_as(const NumberParts& spelling, char decimal) {
  const auto mark = spelling.digits.find(decimal);
  std::string text = spelling.digits.substr(0, mark);
  if (!is_well_grouped(text)) return std::nullopt;
  std::erase_if(text, [](char each) { return each != '-' && (each < '0' || each > '9'); });
  if (mark != nowhere) text += "." + spelling.digits.substr(mark + 1);
  text += spelling.exponent;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The only mark with which the cell is a number; zero if both or neither will do.
char mark_shown_by(const std::string& cell) {
  if (cell.find_first_of(".,") == nowhere) return 0;
  const NumberParts spelling = spelling_of(cell);
  const bool point = read_as(spelling, '.').has_value();
  if (point == read_as(spelling, ',').has_value()) return 0;
  return point ? '.' : ',';
}

/// From the column, or else from the whole table.
char mark_shown_in(const Table& table, std::size_t column) {
  for (const Row& row : table.rows) {
    if (const char mark = mark_shown_by(row.cells[column])) return mark;
  }
  for (const Row& row : table.rows) {
    for (const std::string& cell : row.cells) {
      // Versions and addresses have points in every country.
      if (mark_shown_by(cell) == ',' && spelling_of(cell).unit.empty()) return ',';
    }
  }
  return 0;
}

/// With no other sign, "1.234" in a comma-separated file and "1,234" in a semicolon-separated one
/// have a decimal mark. The two other cases could be either.
char usual_mark(const Table& table, const std::string& cell) {
  if (!contains(cell, ",")) return table.delimiter == ';' && contains(cell, ".") ? '\0' : '.';
  return table.delimiter == ';' ? ',' : '\0';
}

bool says_nothing(const std::string& cell) {
  return any_glob_matches({"", "-", "--", "\u2013", "\u2014", "na", "n/a", "n.a.", "nan", "null",
                           "none", "#*", "\\[*\\]", "error", "fail", "failed", "timeout"},
                          lower_case(cell));
}

}  // namespace

Numbers numbers_in(const Table& table, std::size_t column, char decimal,
                   const std::string& source) {
  if (decimal == 0) decimal = mark_shown_in(table, column);
  Numbers numbers;
  bool first = true;
  for (const Row& row : table.rows) {
    const std::string& cell = row.cells[column];
    std::optional<double>& value = numbers.values.emplace_back();
    if (says_nothing(cell)) continue;
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format(R"({}: line {}: "{:.40}" in the column {} {})", source, row.line,
                                   cell, table.header[column], cause));
    };
    const NumberParts spelling = spelling_of(cell);
    const char mark = decimal != 0 ? decimal : usual_mark(table, spelling.digits);
    if (mark == 0 && read_as(spelling, '.')) {
      refuse("is ambiguous; give --decimal point or --decimal comma");
    }
    value = read_as(spelling, mark == 0 ? '.' : mark);
    // As in a date or a time of day.
    if (!value || any_glob_matches({"[-/:][0-9]*"}, spelling.unit)) {
      refuse(mark_shown_by(cell) != 0 && !value
                 ? "uses a different decimal mark from the other rows"
                 : "is not a number");
    }
    if (value < 0) refuse("is negative, but values are compared as ratios");
    if (first) numbers.unit = spelling.unit;
    if (spelling.unit != numbers.unit) refuse("has a different unit from the rows above");
    first = false;
  }
  return numbers;
}

}  // namespace gpuvet::csv
