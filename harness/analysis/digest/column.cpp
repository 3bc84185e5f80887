#include "harness/analysis/digest/column.hpp"

#include <cmath>
#include <unordered_set>

namespace gpuvet::analysis {
namespace {

void add_run(Columns& columns, const CardRun& seen) {
  for (const Figure& figure : seen.card->figures) {
    Column& column = columns[figure.series];
    column.sample.values.push_back(figure.value);
    column.sources.push_back(seen);
    if (figure.peak > 0) column.shares.push_back(figure.value / figure.peak);
    if (figure.repeat_deviation > 0) column.repeat_deviations.push_back(figure.repeat_deviation);
  }
}

void add_centres(Columns& columns, const CardRuns& history) {
  for (auto& [series, runs] : columns_by_run(history)) {
    Column& column = columns[series];
    column.sample.values.push_back(mid_mean(std::move(runs.sample.values)));
    column.sources.push_back(runs.sources.back());
    if (!runs.shares.empty()) column.shares.push_back(mid_mean(std::move(runs.shares)));
    std::ranges::copy(runs.repeat_deviations, std::back_inserter(column.repeat_deviations));
  }
}

void finish(Column& column, std::size_t independent) {
  column.sample.independent = independent;
  if (column.repeat_deviations.empty()) return;
  column.sample.repeat_deviation = quantile(column.repeat_deviations, 0.5);
}

}  // namespace

Columns columns_by_run(const CardRuns& history) {
  Columns columns;
  for (const CardRun& seen : history) {
    // A card that was partitioned in between is another model.
    if (seen.card->model == newest_card(history).model) add_run(columns, seen);
  }
  for (auto& [series, column] : columns) finish(column, column.sources.size());
  return columns;
}

Columns columns_by_card(const Histories& histories) {
  Columns columns;
  for (const CardRuns* history : histories) {
    if (history->size() == 1) {
      add_run(columns, history->front());
    } else {
      add_centres(columns, *history);
    }
  }
  for (auto& [series, column] : columns) {
    std::unordered_set<std::string_view> nodes;
    for (const CardRun& source : column.sources) nodes.insert(source.run->hostname);
    finish(column, nodes.size());
  }
  return columns;
}

Reference reference_of(const Sample& sample, const Criteria& by) {
  const double sign = by.better == Better::lower ? -1 : 1;
  Numbers merits = logs_of(sample.values);
  for (double& each : merits) each *= sign;
  const Inliers inliers = inliers_of(merits);
  // The centre is one of the values, which is given as it was read.
  const auto at = std::ranges::find(merits, inliers.centre) - merits.begin();
  return {.centre = sample.values.at(static_cast<std::size_t>(at)),
          .deviation = inliers.deviation,
          .allowance = allowance_in_group(sample, inliers.deviation, by)};
}

}  // namespace gpuvet::analysis
