#include "harness/import/table_units.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "harness/base/input_error.hpp"

namespace gpuvet {
namespace {

constexpr std::size_t most_nodes = 100000;
constexpr std::size_t most_gpus_of_a_node = 1024;

Strings cells_of(const csv::Table& table, const std::string& name, const std::string& source) {
  Strings cells(table.rows.size());
  if (name.empty()) return cells;
  const std::size_t column = csv::column_of(table, name, source);
  for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = table.rows[row].cells[column];
  return cells;
}

/// The nodes in which each GPU is said to be.
std::map<std::string, std::set<std::string>> homes_of(const Strings& nodes, const Strings& gpus) {
  std::map<std::string, std::set<std::string>> homes;
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    if (!nodes[row].empty()) homes[gpus[row]].insert(nodes[row]);
  }
  return homes;
}

/// By node and GPU.
using RowsByOwner = std::map<std::pair<std::string, std::string>, std::vector<std::size_t>>;

std::map<std::string, std::vector<TableUnit>> grouped(const RowsByOwner& rows,
                                                      const std::string& source) {
  std::map<std::string, std::vector<TableUnit>> units;
  for (const auto& [owner, owned] : rows) {
    std::vector<TableUnit>& of_node = units[owner.first];
    of_node.push_back({.gpu = owner.second, .rows = owned});
    if (units.size() > most_nodes || of_node.size() > most_gpus_of_a_node) {
      throw InputError(fmt::format("{}: the limits are {} nodes, and {} GPUs a node", source,
                                   most_nodes, most_gpus_of_a_node));
    }
  }
  return units;
}

}  // namespace

void drop_summary_rows(csv::Table& table) {
  std::erase_if(table.rows, [&](const csv::Row& row) {
    const auto first = std::ranges::find_if(row.cells, std::not_fn(&std::string::empty));
    const bool sums_up = any_glob_matches({"total", "total:", "totals", "grand total", "subtotal",
                                           "sum", "average", "avg", "mean", "median"},
                                          lower_case(*first));
    if (sums_up) table.passed_over.push_back(row.line);
    return sums_up;
  });
}

std::map<std::string, std::vector<TableUnit>> units_by_node(const csv::Table& table,
                                                            const TableOptions& options,
                                                            const std::string& source,
                                                            Strings& remarks) {
  const Strings nodes = cells_of(table, options.node, source);
  const Strings gpus = cells_of(table, options.gpu, source);
  auto homes = homes_of(nodes, gpus);
  RowsByOwner rows;
  std::set<std::string> without_node;
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    const std::string& gpu = gpus[row];
    const std::set<std::string>& home = homes[gpu];
    const auto refuse = [&](const std::string& column) {
      throw InputError(fmt::format(
          "{}: line {}: the column {} is empty, so the row cannot be assigned to a node or GPU",
          source, table.rows[row].line, column));
    };
    if (gpu.empty() && !options.gpu.empty()) refuse(options.gpu);
    // A number, or a name that several nodes use, is a position in its node.
    const bool is_position = home.size() > 1 || parse_integer(gpu);
    std::string node = nodes[row];
    if (node.empty() && !options.node.empty()) {
      if (gpu.empty() || is_position) refuse(options.node);
      if (home.empty()) without_node.insert(gpu);
    }
    if (node.empty()) node = home.empty() ? gpu : *home.begin();
    const bool qualify = !gpu.empty() && is_position && !options.node.empty();
    rows[{node, qualify ? fmt::format("{}:{}", node, gpu) : gpu}].push_back(row);
  }
  if (!without_node.empty()) {
    remarks.push_back(fmt::format("no row gives a node for {}; each is treated as a separate node",
                                  count_text(without_node.size(), "GPU")));
  }
  return grouped(rows, source);
}

}  // namespace gpuvet
