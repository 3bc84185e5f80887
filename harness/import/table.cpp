#include <fmt/format.h>

#include "harness/base/input_error.hpp"
#include "harness/import/table_records.hpp"
#include "harness/import/table_units.hpp"

namespace gpuvet {
namespace {

void keep_wanted_rows(csv::Table& table, const TableOptions& options, const std::string& source) {
  for (const std::string& wanted : options.where) {
    const auto equals = wanted.find('=');
    if (equals == std::string::npos)
      throw InputError("--where '" + wanted + "' is not COLUMN=TEXT");
    const std::size_t column = csv::column_of(table, wanted.substr(0, equals), source);
    std::erase_if(table.rows, [&](const csv::Row& row) {
      return row.cells[column] != wanted.substr(equals + 1);
    });
    if (table.rows.empty()) throw InputError(fmt::format("{}: no row has {}", source, wanted));
  }
}

}  // namespace

TableImport read_table(std::string_view text, const TableOptions& options,
                       const std::string& source) {
  csv::Table table = csv::parse(text, options.value, source);
  drop_summary_rows(table);
  keep_wanted_rows(table, options, source);
  const RecordMaker maker(table, options, source);
  TableImport imported;
  for (const auto& [hostname, units] : units_by_node(table, options, source, imported.remarks)) {
    Result& result = imported.results.emplace_back(imported_result(source, Content::figures));
    result.node.hostname = hostname.empty() ? name_after_file(source) : hostname;
    for (const TableUnit& unit : units) {
      Record& record = result.checks.emplace_back(maker.record_of(unit.rows));
      if (unit.gpu.empty()) continue;
      record.gpus.assign(1, static_cast<int>(result.gpus.size()));
      result.gpus.push_back({.index = record.gpus.front(),
                             .uuid = unit.gpu,
                             .name = options.model,
                             .described_by = Describer::report});
    }
  }
  if (const std::size_t count = maker.rows_without_figure(); count > 0) {
    imported.remarks.push_back("left out " + count_text(count, "row") + " without a value");
  }
  if (!table.passed_over.empty()) {
    imported.remarks.push_back(fmt::format("left out {} of comments or totals, starting at line {}",
                                           count_text(table.passed_over.size(), "row"),
                                           std::ranges::min(table.passed_over)));
  }
  return imported;
}

}  // namespace gpuvet
