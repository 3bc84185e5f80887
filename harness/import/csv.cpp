#include "harness/import/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/escape.hpp"
#include "harness/base/input_error.hpp"

namespace gpuvet::csv {
namespace {

constexpr std::size_t most_bytes = std::size_t{64} << 20U;
constexpr std::size_t most_columns = 1000;
constexpr std::size_t most_rows = 1000000;
constexpr std::size_t most_title_rows = 100;

std::string plain(const std::string& name) {
  return lower_case(join(words(name), " "));
}

/// RFC 4180, with any kind of line end.
class Scanner {
 public:
  Scanner(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  void set_delimiter(char delimiter) { delimiter_ = delimiter; }
  [[nodiscard]] bool done() const { return text_.empty(); }
  [[nodiscard]] bool in_open_quote() const { return open_quote_; }

  Row row() {
    Row row{.line = line_};
    for (bool more = true; more && row.cells.size() <= most_columns;) {
      row.cells.push_back(cell());
      more = take(delimiter_);
    }
    take('\r');
    take('\n');
    ++line_;
    return row;
  }

 private:
  bool take(char letter) {
    if (!text_.starts_with(letter)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string until(std::string_view stops) {
    const std::string_view part = text_.substr(0, text_.find_first_of(stops));
    text_.remove_prefix(part.size());
    return std::string(part);
  }

  std::string cell() {
    std::string value;
    while (take(' ')) {
    }
    for (bool first = true; take('"'); first = false) {
      value += (first ? "" : "\"") + until("\"");
      open_quote_ = !take('"');
    }
    line_ += static_cast<std::size_t>(std::ranges::count(value, '\n'));
    value += until(std::string{delimiter_, '\r', '\n'});
    // No-break spaces, which spreadsheets put into numbers and web pages after words.
    for (const char* space : {"\u00A0", "\u202F"}) value = replaced(value, space, " ");
    return trim(value);
  }

  std::string_view text_;
  char delimiter_;
  std::size_t line_ = 1;
  bool open_quote_ = false;
};

std::size_t filled(const Strings& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

struct Start {
  Table table;
  Scanner rest{{}, ','};
};

/// Of the rows that have the column, the widest, so that a title which is just that word loses.
Start find_header(std::string_view text, const std::string& column, const std::string& source) {
  Start best;
  Strings widest;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Scanner scanner(text, delimiter);
    for (std::size_t i = 0; i < most_title_rows && !scanner.done(); ++i) {
      const Strings cells = scanner.row().cells;
      if (filled(cells) > filled(widest)) widest = cells;
      if (filled(cells) > filled(best.table.header) &&
          std::ranges::count(cells, plain(column), plain) > 0) {
        best = {.table = {.delimiter = delimiter, .header = cells}, .rest = scanner};
      }
    }
  }
  if (!best.table.header.empty()) return best;
  widest.resize(std::min<std::size_t>(widest.size(), 30));
  throw InputError(fmt::format(R"({}: no column is named "{}"; the header seems to be: {:.500})",
                               source, column, join(widest, ", ")));
}

bool is_rule(const Strings& cells) {
  return std::ranges::all_of(cells, [](const std::string& cell) {
    return cell.find_first_not_of("-=:`") == std::string::npos;
  });
}

bool is_remark(const Strings& cells, std::size_t width) {
  return cells.front().starts_with("# ") ||
         (width > 1 && filled(cells) == 1 && contains(cells.front(), " "));
}

}  // namespace

Table parse(std::string_view text, const std::string& column, const std::string& source) {
  if (text.size() > most_bytes) {
    throw InputError(
        fmt::format("{}: larger than {}, the limit for a table", source, bytes_text(most_bytes)));
  }
  if (trim(text).empty()) throw InputError(source + ": the file is empty");
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(source + ": not a text table; save it as CSV in UTF-8");
  }

  Start start = find_header(text, column, source);
  Table& table = start.table;
  const std::size_t width = table.header.size();
  // With one column no delimiter shows, and a comma is a decimal one.
  Scanner& scanner = start.rest;
  if (width == 1) scanner.set_delimiter(table.delimiter = '\t');
  while (!scanner.done()) {
    Row row = scanner.row();
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("{}: line {}: {}", source, row.line, cause));
    };
    if (scanner.in_open_quote()) refuse("a quote is never closed");
    if (std::max(width, row.cells.size()) > most_columns || table.rows.size() == most_rows) {
      refuse(fmt::format("the limits are {} columns and {} rows", most_columns, most_rows));
    }
    if (is_rule(row.cells) || row.cells == table.header) continue;
    if (is_remark(row.cells, width)) {
      table.passed_over.push_back(row.line);
      continue;
    }
    while (row.cells.size() > width && row.cells.back().empty()) row.cells.pop_back();
    // Some programs leave out empty cells at the end. In the last line they mean a file cut short.
    if (row.cells.size() > width || (row.cells.size() < filled(table.header) && scanner.done())) {
      refuse(fmt::format("{}, but the header has {}", count_text(row.cells.size(), "cell"), width));
    }
    row.cells.resize(width);
    table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) throw InputError(source + ": the table has no rows below its header");
  return std::move(table);
}

std::size_t column_of(const Table& table, const std::string& name, const std::string& source) {
  const auto count = std::ranges::count(table.header, plain(name), plain);
  if (count > 1) throw InputError(fmt::format(R"({}: two columns are named "{}")", source, name));
  if (count == 0) {
    throw InputError(fmt::format(R"({}: no column is named "{}"; did you mean "{}"?)", source, name,
                                 nearest(name, table.header)));
  }
  return static_cast<std::size_t>(std::ranges::find(table.header, plain(name), plain) -
                                  table.header.begin());
}

}  // namespace gpuvet::csv
