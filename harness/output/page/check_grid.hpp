#pragma once

#include "harness/output/page/page.hpp"

namespace gpuvet::page {

/// A row for each check and a column for each GPU, eight to a table, and then a table of the checks
/// of the node as a whole. What did not pass comes first.
std::vector<Table> check_grids(const Result& result);

Cell check_status_cell(const Record& record);
bool is_quiet(const Record& record);
/// Its gravest finding, or else its note.
std::string note_of(const Record& record);
/// The figure's share of its limit, and that as a bar. Both are blank where no limit is known.
std::array<Cell, 2> limit_cells(const Metric& metric, Status tone);

}  // namespace gpuvet::page
