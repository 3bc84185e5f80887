#pragma once

#include "harness/analysis/fleet/fleet.hpp"

namespace gpuvet::page {

/// A column of the fleet's heat map: one check, or several of one category.
struct HeatColumn {
  std::string title;
  /// Places in Fleet::checks.
  std::vector<std::size_t> checks;
};

/// No more than fit a page. Where there are too many checks for that, those on which nodes do worst
/// keep their own columns, and the rest share one for each category.
std::vector<HeatColumn> heat_columns(const analysis::Fleet& fleet);

/// For each column, the worst of its checks.
std::vector<analysis::Heat> heat_by_column(const analysis::FleetNode& node,
                                           const std::vector<HeatColumn>& columns);

}  // namespace gpuvet::page
