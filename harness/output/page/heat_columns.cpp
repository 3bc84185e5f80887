#include "harness/output/page/heat_columns.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "harness/base/sorting.hpp"
#include "harness/model/check/descriptor.hpp"

namespace gpuvet::page {
namespace {

constexpr std::size_t most_heat_columns = 44;

/// Its worst cell, and how many nodes have that; none if the check is not worth a column. A shared
/// column would hide that some nodes did not run it. It does not hide that some were incomplete,
/// and one dead node must not claim every column.
std::pair<analysis::Heat, std::size_t> trouble_in(const analysis::Fleet& fleet, std::size_t check) {
  using analysis::Heat;
  std::map<Heat, std::size_t> counts;
  for (const analysis::FleetNode& node : fleet.nodes) ++counts[node.heat.at(check)];
  for (const Heat heat : {Heat::fail, Heat::slow, Heat::warn, Heat::low}) {
    if (counts.contains(heat)) return {heat, counts.at(heat)};
  }
  return {Heat::fine, counts.contains(Heat::fine) ? counts[Heat::absent] : 0};
}

std::set<std::size_t> checks_with_own_columns(const analysis::Fleet& fleet) {
  std::vector<std::size_t> checks(fleet.checks.size());
  std::iota(checks.begin(), checks.end(), std::size_t{0});
  if (checks.size() <= most_heat_columns) return {checks.begin(), checks.end()};
  std::set<std::string> categories;
  std::vector<std::pair<analysis::Heat, std::size_t>> troubles;
  for (const std::size_t check : checks) {
    categories.insert(category_of(fleet.checks[check]));
    troubles.push_back(trouble_in(fleet, check));
  }
  std::erase_if(checks, [&](std::size_t each) { return troubles[each].second == 0; });
  sort_stably(checks, std::greater{}, [&](std::size_t each) { return troubles[each]; });
  checks.resize(
      std::min(checks.size(), most_heat_columns - std::min(most_heat_columns, categories.size())));
  return {checks.begin(), checks.end()};
}

}  // namespace

std::vector<HeatColumn> heat_columns(const analysis::Fleet& fleet) {
  const std::set<std::size_t> own = checks_with_own_columns(fleet);
  std::vector<HeatColumn> columns;
  columns.reserve(most_heat_columns);
  for (const std::size_t check : own) columns.push_back({fleet.checks[check], {check}});
  std::map<std::string, std::vector<std::size_t>> rest;
  for (std::size_t check = 0; check < fleet.checks.size(); ++check) {
    if (!own.contains(check)) rest[category_of(fleet.checks[check])].push_back(check);
  }
  for (auto& [category, checks] : rest) {
    columns.push_back({checks.size() == 1 ? fleet.checks[checks.front()]
                                          : fmt::format("{}: {} checks", category, checks.size()),
                       std::move(checks)});
  }
  return columns;
}

std::vector<analysis::Heat> heat_by_column(const analysis::FleetNode& node,
                                           const std::vector<HeatColumn>& columns) {
  std::vector<analysis::Heat> heats;
  for (const HeatColumn& column : columns) {
    analysis::Heat& worst = heats.emplace_back();
    for (const std::size_t check : column.checks) worst = std::max(worst, node.heat.at(check));
  }
  return heats;
}

}  // namespace gpuvet::page
