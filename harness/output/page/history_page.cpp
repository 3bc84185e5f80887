#include <fmt/format.h>

#include <set>

#include "harness/analysis/history/history.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/sorting.hpp"
#include "harness/output/page/history_plot.hpp"
#include "harness/output/report/history_text.hpp"
#include "harness/output/report/labels.hpp"

namespace gpuvet::page {
namespace {

using analysis::Course;
using analysis::day_text;
using analysis::History;
using analysis::Track;
using analysis::Trend;
using Tracks = std::vector<const Track*>;

/// They keep a cluster's page to a megabyte or two. The worst come first.
constexpr std::size_t most_changed_rows = 200;
constexpr std::size_t most_gpu_plots = 256;
constexpr std::size_t most_gpu_rows = 4096;

std::string course_text(Course course) {
  return replaced(name_of(course), "_", " ");
}

Cell change_cell(const Trend& trend) {
  if (trend.runs < 2) return {};
  const double change = analysis::log_of(trend.after) - analysis::log_of(trend.before);
  return {.text = analysis::change_text(change), .order = change};
}

Cell course_cell(const Trend& trend) {
  Cell cell{.text = course_text(trend.course), .order = static_cast<int>(trend.course)};
  if (trend.effect > Effect::info) cell.tone = status_for(trend.effect);
  return cell;
}

Cell count_cell(std::int64_t count) {
  return {.text = std::to_string(count), .order = static_cast<double>(count)};
}

/// With its method, where the GPU has the figure in more than one.
std::string trend_name(const Track& track, const Trend& trend) {
  const analysis::Series& series = *trend.series;
  const auto ways = std::ranges::count_if(track.figures, [&](const Trend& each) {
    return each.series->check == series.check && each.series->metric == series.metric;
  });
  if (ways == 1) return figure_name(series);
  return fmt::format("{} ({}, v{})", figure_name(series), analysis::level_text(trend.depth),
                     series.version);
}

void cut_rows(Table& table, std::size_t most, std::size_t all) {
  if (all <= most) return;
  table.rows.resize(std::min(table.rows.size(), most));
  table.remark = trim(
      fmt::format("{} The first {} of {} are shown; the JSON has all.", table.remark, most, all));
}

Table changed_figures_table(const Tracks& tracks) {
  Table table{.title = "Figures that changed",
              .headings = {{"Where"},
                           {"Figure"},
                           {"Trend"},
                           {"Change", Content::number},
                           {"Since"},
                           {"Over time", Content::drawing}},
              .legend = plot_legend()};
  std::vector<std::pair<const Track*, const Trend*>> moved;
  for (const Track* track : tracks) {
    // A check's figures move together, so the first that is as grave stands for them.
    std::set<std::pair<std::string_view, Effect>> shown;
    for (const Trend& trend : track->figures) {
      if (has_moved(trend) && shown.emplace(trend.series->check, trend.effect).second)
        moved.emplace_back(track, &trend);
    }
  }
  sort_stably(moved, std::greater{}, [](const auto& each) { return each.second->effect; });
  for (const auto& [track, trend] : moved) {
    if (table.rows.size() == most_changed_rows) break;
    table.rows.push_back({.cells = {{.text = place_text(track->place)},
                                    {.text = trend_name(*track, *trend)},
                                    course_cell(*trend),
                                    change_cell(*trend),
                                    {.text = day_text(trend->since.value_or(0))},
                                    {.drawing = figure_plot(*track, *trend, true)}},
                          .quiet = trend->effect == Effect::info});
  }
  cut_rows(table, most_changed_rows, moved.size());
  return table;
}

Table counters_table(const Tracks& tracks) {
  Table table{.title = "Error counters that rose",
              .headings = {{"Where"},
                           {"Counter"},
                           {"Rose by", Content::number},
                           {"Now", Content::number},
                           {"Over time, across resets", Content::drawing}}};
  std::size_t all = 0;
  for (const Track* track : tracks) {
    for (const analysis::CounterTrend& counter : track->counters) {
      if (counter.increase == 0 || ++all > most_changed_rows) continue;
      table.rows.push_back({.cells = {{.text = place_text(track->place)},
                                      {.text = counter_text(counter.counter)},
                                      count_cell(counter.increase),
                                      count_cell(counter.newest),
                                      {.drawing = counter_plot(*track, counter)}},
                            .quiet = track->verdict == Verdict::pass});
    }
  }
  cut_rows(table, most_changed_rows, all);
  return table;
}

std::string host_at(const Track& track, std::int64_t time) {
  const auto move = std::ranges::find_if(track.marks, [&](const analysis::StackMark& mark) {
    return mark.time > time && mark.setting == analysis::host_setting;
  });
  return move == track.marks.end() ? track.place.hostname : move->before;
}

/// A change that many hosts had is one row.
Table marks_table(const History& history) {
  struct Where {
    std::int64_t first = INT64_MAX;
    std::int64_t last = INT64_MIN;
    std::set<std::string> hostnames;
  };
  std::map<std::array<std::string, 3>, Where> changes;
  for (const Track& track : history.tracks) {
    for (const analysis::StackMark& mark : track.marks) {
      Where& where = changes[{mark.setting, mark.before, mark.after}];
      where.first = std::min(where.first, mark.time);
      where.last = std::max(where.last, mark.time);
      where.hostnames.insert(host_at(track, mark.time));
    }
  }
  Table table{.title = "Changes of driver, firmware, host and settings",
              .headings = {{"When"}, {"What"}, {"From"}, {"To"}, {"Where"}}};
  for (const auto& [change, where] : changes) {
    std::string when = day_text(where.first);
    if (when != day_text(where.last)) when += " to " + day_text(where.last);
    table.rows.push_back(
        {.cells = {{.text = when, .order = static_cast<double>(where.last)},
                   {.text = change[0]},
                   {.text = change[1]},
                   {.text = change[2]},
                   {.text = some_of({where.hostnames.begin(), where.hostnames.end()}, 3)}},
         .quiet = true});
  }
  sort_stably(table.rows, std::greater{}, [](const Row& row) { return row.cells.front().order; });
  cut_rows(table, most_changed_rows, changes.size());
  return table;
}

std::string errors_text(const Track& track) {
  if (track.counters.empty()) return "not read";
  const auto risen = std::ranges::count_if(
      track.counters, [](const analysis::CounterTrend& each) { return each.increase > 0; });
  return risen == 0 ? "steady" : fmt::format("{} rose", risen);
}

Table gpus_table(const Tracks& tracks) {
  Tracks gpus = tracks;
  std::erase_if(gpus, [](const Track* track) { return track->place.gpu_index < 0; });
  const auto with_figure =
      std::ranges::find_if(gpus, [](const Track* track) { return !track->figures.empty(); });
  const std::string lead =
      with_figure == gpus.end() ? "" : figure_name(*(*with_figure)->figures.front().series);
  Table table{.title = "GPUs",
              .remark = lead.empty() ? "" : "The change is that of " + lead + ".",
              .headings = {{"GPU"},
                           {"UUID"},
                           {"Verdict"},
                           {"Runs", Content::number},
                           {"Last run"},
                           {"Counters"},
                           {"Change", Content::number},
                           {"Over time", Content::drawing}}};
  for (const Track* track : gpus) {
    if (table.rows.size() == most_gpu_rows) break;
    const bool quiet = track->verdict == Verdict::pass;
    // Its first twelve characters are enough for nvidia-smi and --gpu.
    const std::string& uuid = track->place.gpu;
    Row row{.cells = {{.text = place_text(track->place)},
                      {.text = uuid.size() == 40 ? uuid.substr(0, 12) : uuid},
                      {.text = track->in_service ? name_of(track->verdict) : "removed",
                       .order = static_cast<int>(track->verdict)},
                      count_cell(static_cast<std::int64_t>(track->runs)),
                      {.text = day_text(track->last_seen)},
                      {.text = errors_text(*track)},
                      {},
                      {}},
            .quiet = quiet,
            .minor = quiet && gpus.size() > 16};
    if (track->in_service) row.cells[2].tone = status_for(effect_for(track->verdict));
    if (!track->figures.empty() && figure_name(*track->figures.front().series) == lead) {
      row.cells[6] = change_cell(track->figures.front());
      if (table.rows.size() < most_gpu_plots)
        row.cells[7].drawing = figure_plot(*track, track->figures.front(), false);
    }
    table.rows.push_back(std::move(row));
  }
  if (gpus.size() > most_gpu_plots && !lead.empty())
    table.remark += fmt::format(" The first {} GPUs have a plot.", most_gpu_plots);
  cut_rows(table, most_gpu_rows, gpus.size());
  return table;
}

/// Text has room only for a lone GPU's figures that have a physical limit.
Table track_table(const Track& track, bool is_alone) {
  Table table{.title = place_text(track.place),
              .headings = {{"Figure"},
                           {"Earlier", Content::number},
                           {"Now", Content::number},
                           {"Unit"},
                           {"Change", Content::number},
                           {"Trend"},
                           {"Over time", Content::drawing}}};
  if (track.place.gpu_index >= 0)
    table.title += trim(fmt::format(": {} {}", model_text(*track.model), track.place.gpu));
  for (const Trend& trend : track.figures) {
    // With several GPUs, the figures that the host sets would make most of the page.
    if (!trend.series->headline || (!is_alone && !trend.has_limit)) continue;
    table.rows.push_back({.cells = {{.text = trend_name(track, trend)},
                                    {.text = figure_text(trend.before), .order = trend.before},
                                    {.text = figure_text(trend.after), .order = trend.after},
                                    {.text = trend.series->unit},
                                    change_cell(trend),
                                    course_cell(trend),
                                    {.drawing = figure_plot(track, trend, false)}},
                          .quiet = trend.effect == Effect::info,
                          .minor = !is_alone || !trend.has_limit});
  }
  return table;
}

/// Steps that came with the same change of driver or firmware have one cause, on however many GPUs.
Actions history_actions(const analysis::Notes& notes) {
  struct Together {
    analysis::Notes of_first;
    Strings places;
    std::set<std::string> known;
  };
  std::map<std::tuple<std::string, Effect, std::string>, Together> by_cause;
  analysis::Notes single;
  for (const analysis::Note& note : notes) {
    const auto* moved = std::get_if<analysis::FigureMoved>(&note.detail);
    if (moved == nullptr || moved->course == Course::decline || moved->marks.empty() ||
        note.waived) {
      single.push_back(note);
      continue;
    }
    std::string cause;
    for (const analysis::StackMark& mark : moved->marks) cause += mark_text(mark) + '\n';
    Together& group = by_cause[{note.code, note.effect, cause}];
    const std::string place = place_text(note.place);
    if (group.known.insert(place).second) group.places.push_back(place);
    if (place == group.places.front()) group.of_first.push_back(note);
  }
  Actions actions;
  for (auto& [cause, group] : by_cause) {
    Action& action = actions.emplace_back(actions_of(group.of_first).front());
    if (group.places.size() == 1) continue;
    action.finding.evidence.push_back("the figures are those of " + group.places.front());
    action.where = fmt::format("in {} places", group.places.size());
    std::ranges::sort(group.places);
    action.places = std::move(group.places);
  }
  std::ranges::move(actions_of(single), std::back_inserter(actions));
  sort_stably(actions, std::greater{}, [](const Action& each) { return effect_of(each.finding); });
  return actions;
}

}  // namespace

Page page_of(const History& history) {
  Tracks tracks;
  std::size_t gpus = 0;
  std::size_t in_service = 0;
  for (const Track& track : history.tracks) {
    tracks.push_back(&track);
    if (track.place.gpu_index < 0) continue;
    ++gpus;
    if (track.in_service) ++in_service;
  }
  sort_stably(tracks, std::greater{}, &Track::verdict);
  std::vector<Verdict> verdicts(history.nodes.size());
  std::ranges::transform(history.nodes, verdicts.begin(), &analysis::FleetNode::verdict);
  Page page{.title = "history",
            .verdict = history.verdict,
            .outcome =
                verdicts.empty() ? "No result could be used." : nodes_outcome(verdicts, in_service),
            .facts = {provenance_text(history.provenance)},
            .actions = history_actions(history.notes),
            .tables = {changed_figures_table(tracks), counters_table(tracks), marks_table(history),
                       gpus_table(tracks)}};
  if (history.kept == analysis::KeptFigures::all) {
    for (const Track* track : tracks) page.tables.push_back(track_table(*track, gpus == 1));
  }
  std::erase_if(page.tables, [](const Table& table) { return table.rows.empty(); });
  return page;
}

}  // namespace gpuvet::page
