#include "harness/output/report/columns.hpp"

namespace gpuvet {

std::string in_columns(std::vector<ColumnLayout> columns, std::vector<TextRow> rows, Style style) {
  for (TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = printable(row[i].text);
      columns.at(i).least_width = std::max(columns.at(i).least_width, row[i].text.size());
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const TextCell& cell = row[i];
      const std::string pad(columns[i].least_width - cell.text.size(), ' ');
      const std::string painted = cell.tone ? style.paint(*cell.tone, cell.text) : cell.text;
      text += columns[i].to_the_right ? pad + painted : painted + pad;
      text.append(columns[i].blanks_after, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace gpuvet
