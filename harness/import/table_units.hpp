#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/import/csv.hpp"
#include "harness/import/figures.hpp"

/// Whose figure each row of a table is.
namespace gpuvet {

struct TableUnit {
  /// Unique in the table. Empty where the rows are the node's own.
  std::string gpu;
  std::vector<std::size_t> rows;
};

/// A total would pass for a very fast node.
void drop_summary_rows(csv::Table& table);

/// A GPU of no known node stands as a node of its own name. With neither column, all rows are
/// under the empty name. Throws InputError, starting with `source`, for a row that is nobody's.
std::map<std::string, std::vector<TableUnit>> units_by_node(const csv::Table& table,
                                                            const TableOptions& options,
                                                            const std::string& source,
                                                            Strings& remarks);

}  // namespace gpuvet
