#include "harness/import/table_records.hpp"

#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/statistics.hpp"

namespace gpuvet {
namespace {

std::vector<double> values_at(const std::vector<std::optional<double>>& column,
                              const std::vector<std::size_t>& rows) {
  std::vector<double> values;
  for (const std::size_t row : rows) {
    if (const auto& value = column[row]) values.push_back(*value);
  }
  return values;
}

/// What all rows have in the column of one of these names; empty without one. A long table has
/// several figures in one column, and their median would mean nothing.
std::string common_cell(const csv::Table& table, const Strings& names, const std::string& source) {
  Strings cells;
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    const std::string& name = table.header[column];
    if (!any_glob_matches(names, lower_case(name))) continue;
    const std::string& first = cells.emplace_back(table.rows.front().cells[column]);
    for (const csv::Row& row : table.rows) {
      if (row.cells[column] == first) continue;
      throw InputError(fmt::format(
          R"({}: line {}: the column {} has both "{}" and "{}"; choose with --where '{}={}')",
          source, row.line, name, first, row.cells[column], name, first));
    }
  }
  return join(cells, " ");
}

}  // namespace

/// They only explain a slow GPU, so a wrong guess from a column's name is cheap.
std::vector<RecordMaker::Condition> RecordMaker::conditions_in(const csv::Table& table,
                                                               char decimal) {
  const std::vector<std::pair<std::optional<Spread> Conditions::*, Strings>> known{
      {&Conditions::sm_clock_mhz, {"freq", "sm_clock*", "clocks.sm*", "clocks.current.sm*"}},
      {&Conditions::memory_clock_mhz,
       {"memfreq", "mem_clock*", "memory_clock*", "clocks.mem*", "clocks.current.memory*"}},
      {&Conditions::temperature_c, {"temp", "temperature", "temperature_c", "temperature.gpu"}},
      {&Conditions::power_w, {"pwr", "power", "power_w", "power.draw*"}}};
  std::vector<Condition> conditions;
  for (const auto& [field, globs] : known) {
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      if (!any_glob_matches(globs, lower_case(table.header[column]))) continue;
      try {
        conditions.push_back({field, csv::numbers_in(table, column, decimal, {}).values});
      } catch (const InputError&) {
        // The column holds something else after all.
        continue;
      }
    }
  }
  return conditions;
}

RecordMaker::RecordMaker(const csv::Table& table, const TableOptions& options,
                         const std::string& source)
    : table_(&table), options_(&options) {
  const char decimal = options.decimal.empty() ? '\0' : ".,"[options.decimal == "comma" ? 1 : 0];
  numbers_ = csv::numbers_in(table, csv::column_of(table, options.value, source), decimal, source);
  metric_ = common_cell(table, {"metric", "benchmark"}, source);
  if (metric_.empty()) metric_ = "value";
  for (const std::string& unit :
       {numbers_.unit, common_cell(table, {"unit"}, source), options.unit}) {
    if (!unit.empty()) unit_ = unit;
  }
  conditions_ = conditions_in(table, decimal);
  for (const std::string& name : options.settings) {
    settings_.emplace_back(name, csv::column_of(table, name, source));
  }
  better_ = from_name<Better>(options.better).value_or(Better::higher);
  // A time of zero is a run that did not happen.
  for (auto& value : numbers_.values) {
    if (better_ == Better::lower && value == 0) value.reset();
  }
  if (std::ranges::none_of(numbers_.values, &std::optional<double>::has_value)) {
    throw InputError(fmt::format("{}: the column {} has no numbers", source, options.value));
  }
}

Record RecordMaker::record_of(const std::vector<std::size_t>& rows) const {
  Record record{.id = imported_id(options_->name.empty() ? options_->value : options_->name),
                .version = 1,
                .parameters = {{"tool", "table"}},
                .status = Status::pass};
  if (!options_->where.empty()) record.details["where"] = join(options_->where, ", ");
  for (const auto& [name, column] : settings_) {
    record.details["setting_" + name] = table_->rows[rows.back()].cells[column];
  }
  for (const Condition& condition : conditions_) {
    const std::vector<double> seen = values_at(condition.values, rows);
    if (seen.empty()) continue;
    if (!record.conditions) record.conditions.emplace();
    (*record.conditions).*condition.field = {
        .min = std::ranges::min(seen), .median = median(seen), .max = std::ranges::max(seen)};
  }
  const std::vector<double> samples = values_at(numbers_.values, rows);
  if (samples.empty()) {
    mark_as_missing(record, "Its rows have no values.",
                    {fmt::format("the first is line {}", table_->rows[rows.front()].line)});
    return record;
  }
  record.metrics.push_back({.name = metric_,
                            .unit = unit_,
                            .better = better_,
                            .value = median(samples),
                            .samples = samples,
                            .counts = "the median of its rows, in the column " + options_->value,
                            .judged = false});
  return record;
}

std::size_t RecordMaker::rows_without_figure() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      numbers_.values, [](const std::optional<double>& value) { return !value; }));
}

}  // namespace gpuvet
