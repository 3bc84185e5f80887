#include <fmt/format.h>

#include <cmath>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/sorting.hpp"
#include "harness/output/page/drawings.hpp"
#include "harness/output/report/labels.hpp"

namespace gpuvet::page {
namespace {

using analysis::Basis;
using analysis::Call;
using analysis::Change;
using analysis::Pairing;

/// After an upgrade that slowed everything, each GPU of a cluster would have a table.
constexpr std::size_t most_tables = 24;

/// What the two sides are called.
struct Sides {
  explicit Sides(const analysis::Comparison& comparison)
      : are_clusters(!comparison.before.name.empty()),
        first(are_clusters ? comparison.before.name : "Before"),
        second(are_clusters ? comparison.after.name : "After") {}

  /// "before" or "on east".
  [[nodiscard]] std::string at(const std::string& side) const {
    return are_clusters ? "on " + side : lower_case(side);
  }

  bool are_clusters;
  std::string first;
  std::string second;
};

std::string call_text(Call call) {
  return replaced(name_of(call), "_", " ");
}

Status tone_of(const Change& change) {
  const Call call = change.estimate.call;
  if (call == Call::worse && change.series->noise.effect == Effect::fail) return Status::fail;
  if (is_loss(call)) return Status::warn;
  return call == Call::same || call == Call::better ? Status::pass : Status::skip;
}

Cell value_cell(double value, const analysis::ValueRange& range) {
  if (range.count == 0) return {};
  return {.text = figure_text(value), .order = value};
}

Row row_of(const Change& change, const Pairing& pairing, bool brief) {
  const analysis::Estimate& estimate = change.estimate;
  const analysis::Series& series = *change.series;
  Row row{.cells = {{.text = figure_name(series)},
                    value_cell(estimate.before, change.before),
                    value_cell(estimate.after, change.after),
                    {.text = series.unit}},
          .quiet = estimate.call != Call::not_comparable && estimate.call != Call::side_by_side &&
                   std::abs(estimate.change) < estimate.least_difference};
  row.quiet = row.quiet || series.noise.effect == Effect::info;
  const bool has_news = is_loss(estimate.call) || estimate.call == Call::better;
  row.minor = series.noise.effect == Effect::info || (!has_news && (brief || !series.headline));
  const bool compared = estimate.call != Call::not_comparable;
  const auto add = [&](Cell cell) { row.cells.push_back(compared ? std::move(cell) : Cell{}); };
  if (pairing.basis == Basis::other_model) {
    const double ratio = std::exp(estimate.change);
    add({.text = ratio < 1e4 ? fmt::format("{:.2f}x", ratio) : "", .order = ratio});
    add({.text = estimate.margin > 0 ? interval_text(estimate) : "", .order = estimate.margin});
    add({.text = share_text(change.before.share), .order = change.before.share});
    add({.text = share_text(change.after.share), .order = change.after.share});
    add({.drawing = change.after.share > 0 ? paired_bars(change.before.share, change.after.share)
                                           : Drawing{}});
  } else {
    const double loss = analysis::loss_of(estimate.change, series.better);
    add({.text = analysis::change_text(estimate.change), .order = estimate.change});
    add({.text = interval_text(estimate), .order = estimate.margin});
    add({.order = loss / estimate.least_difference,
         .drawing = interval(estimate, tone_of(change))});
    add({.drawing = change.before.count + change.after.count > 2 ? ranges(change) : Drawing{}});
    row.cells.push_back({.text = call_text(estimate.call),
                         .order = static_cast<int>(estimate.call),
                         .tone = tone_of(change)});
  }
  row.cells.push_back({.text = reason_text(change.reason)});
  return row;
}

std::string counts_text(const std::vector<const Pairing*>& pairings) {
  std::map<Call, std::size_t> counts;
  for (const Pairing* pairing : pairings) {
    for (const Change& change : pairing->changes) {
      if (change.series->noise.effect > Effect::info) ++counts[change.estimate.call];
    }
  }
  Strings parts;
  for (const auto& [call, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, call_text(call)));
  }
  return parts.empty() ? "no figures" : "figures: " + join(parts, ", ");
}

std::string title_of(const Pairing& pairing, const Sides& sides) {
  const std::string model = model_text(*pairing.after_model);
  if (pairing.basis == Basis::same_gpu) return place_text(pairing.place) + ": " + model;
  if (pairing.basis == Basis::same_nodes) {
    return fmt::format("All {} that are on both sides: {}", pairing.after_cards, model);
  }
  return fmt::format("{} x {} {}, {} x {} {}", pairing.before_cards,
                     model_text(*pairing.before_model), sides.at(sides.first), pairing.after_cards,
                     model, sides.at(sides.second));
}

Table table_of(const Pairing& pairing, const Sides& sides, bool among_others) {
  constexpr std::array bases{"Compared with itself", "Each node compared with itself",
                             "Different GPUs, so the tolerances are wider", "Different models"};
  Table table{.title = title_of(pairing, sides),
              .remark = fmt::format("{}; {}.", bases.at(static_cast<std::size_t>(pairing.basis)),
                                    counts_text({&pairing})),
              .headings = {{"Figure"},
                           {sides.first, Content::number},
                           {sides.second, Content::number},
                           {"Unit"}},
              .folds_minor_rows = true};
  const bool has_ranges = std::ranges::any_of(
      pairing.changes, [](const Change& each) { return each.before.count + each.after.count > 2; });
  const std::vector<Heading> rest =
      pairing.basis == Basis::other_model
          ? std::vector<Heading>{{"Ratio", Content::number},
                                 {sides.are_clusters ? "Interval" : "", Content::number},
                                 {"Of limit " + sides.at(sides.first), Content::number},
                                 {"Of limit " + sides.at(sides.second), Content::number},
                                 {"Each against its own limit", Content::drawing}}
          : std::vector<Heading>{
                {"Change", Content::number},
                {"Interval", Content::number},
                {"Grey: within tolerance", Content::drawing},
                {has_ranges ? fmt::format("Spread, {} above {}", lower_case(sides.first),
                                          lower_case(sides.second))
                            : "",
                 Content::drawing},
                {"Result"}};
  std::ranges::copy(rest, std::back_inserter(table.headings));
  table.headings.push_back({"Note"});
  for (const Change& change : pairing.changes) {
    table.rows.push_back(row_of(change, pairing, among_others && pairing.basis == Basis::same_gpu));
  }
  sort_stably(table.rows, {}, &Row::quiet);
  return table;
}

Table stack_table(const std::vector<analysis::StackChange>& changes, const Sides& sides) {
  Table table{
      .title = sides.are_clusters ? "What differs in the stacks" : "What changed in the stack",
      .headings = {{"Setting"}, {sides.first}, {sides.second}, {"Where"}}};
  for (const analysis::StackChange& change : changes) {
    table.rows.push_back({.cells = {{change.setting},
                                    {values_text(change, change.before)},
                                    {values_text(change, change.after)},
                                    {some_of(places_text(change.places), 3, "; ")}}});
  }
  return table;
}

}  // namespace

Page page_of(const analysis::Comparison& comparison) {
  const Sides sides(comparison);
  const std::size_t width = std::max(sides.first.size(), sides.second.size()) + 1;
  Page page{.title = "comparison",
            .verdict = comparison.verdict,
            .facts = {fmt::format("{:{}} {}", sides.first + ":", width,
                                  provenance_text(comparison.before)),
                      fmt::format("{:{}} {}", sides.second + ":", width,
                                  provenance_text(comparison.after))},
            .actions = actions_of(comparison.notes)};
  if (!comparison.stack.empty()) page.tables.push_back(stack_table(comparison.stack, sides));
  std::vector<const Pairing*> pairings;
  std::vector<Table> tables;
  for (const Pairing& pairing : comparison.pairings) {
    pairings.push_back(&pairing);
    if (pairings.size() > most_tables) continue;
    tables.push_back(table_of(pairing, sides, comparison.pairings.size() > 1));
  }
  sort_stably(tables, {},
              [](const Table& each) { return std::ranges::all_of(each.rows, &Row::minor); });
  std::ranges::move(tables, std::back_inserter(page.tables));
  if (pairings.size() > most_tables) {
    page.facts.push_back(count_text(pairings.size() - most_tables, "more GPU") +
                         " had changes; use --format json or csv to see all.");
  }
  page.outcome = fmt::format(
      "{}; {}; {} in the stack.", count_text(page.actions.size(), "finding"), counts_text(pairings),
      count_text(comparison.stack.size(), sides.are_clusters ? "difference" : "change"));
  return page;
}

}  // namespace gpuvet::page
