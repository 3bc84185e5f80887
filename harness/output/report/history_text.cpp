#include "harness/output/report/history_text.hpp"

#include <fmt/format.h>

#include "harness/analysis/history/history.hpp"
#include "harness/base/dates.hpp"
#include "harness/output/report/note_text.hpp"

namespace gpuvet::analysis {
namespace {

std::string summary_of_move(const FigureMoved& moved) {
  const std::string name = figure_name(*moved.series);
  const double change = log_of(moved.after) - log_of(moved.before);
  const char* verb = change < 0 ? "fell" : "rose";
  const std::string values =
      fmt::format("from {} to {} ({})", figure_text(moved.before),
                  amount_text(moved.after, moved.series->unit), change_text(change));
  if (moved.course == Course::low_run)
    return fmt::format("{} {} {} in the newest run, on {}.", name, verb, values,
                       day_text(moved.since));
  if (moved.course == Course::recovered) {
    return fmt::format("{} {} {} on {}, and was back on {}.", name, verb, values,
                       day_text(moved.since), day_text(moved.until));
  }
  if (moved.course == Course::step) {
    Strings settings;
    for (const StackMark& mark : moved.marks) {
      if (std::ranges::count(settings, mark.setting) == 0) settings.push_back(mark.setting);
    }
    return fmt::format("{} {} {} on {}{}.", name, verb, values, day_text(moved.since),
                       settings.empty() ? "" : ", with a change of " + some_of(settings, 3));
  }
  const auto weeks = static_cast<double>(moved.until - moved.last_good) / week_seconds;
  const std::string pace = weeks >= 1
                               ? fmt::format("{} a week since {}", change_text(change / weeks),
                                             day_text(moved.last_good))
                               : "over " + count_text(moved.runs_since, "run");
  return fmt::format("{} {} gradually {}, {}.", name, verb, values, pace);
}

const char* doubt_text(FigureMoved::Doubt doubt) {
  constexpr std::array texts{
      "",
      "the GPU changed hosts, and hosts can differ by this much",
      "only one run shows the earlier level",
      "the earlier level was a short rise, and the figure is no worse than at first",
      "a newer version of the check has replaced this one, and its figures are not comparable",
      "the GPU is no longer in service",
      "other work on the host can lower this figure by as much"};
  return texts.at(static_cast<std::size_t>(doubt));
}

}  // namespace

std::string day_text(std::int64_t time) {
  return utc_text(time, day_date);
}

std::string level_text(std::uint8_t depth) {
  if (depth == 0) return "no level";
  return depth <= names(Level{}).size() ? names(Level{}).at(depth - 1U) : "unknown level";
}

std::string mark_text(const StackMark& mark) {
  return fmt::format("{} from {} to {}", mark.setting, mark.before, mark.after);
}

std::string counter_text(Counter counter) {
  constexpr std::array<const char*, counter_count> texts{"corrected ECC errors",
                                                         "uncorrected ECC errors",
                                                         "lifetime corrected ECC errors",
                                                         "lifetime uncorrected ECC errors",
                                                         "rows remapped for corrected errors",
                                                         "rows remapped for uncorrected errors",
                                                         "pages retired for single-bit errors",
                                                         "pages retired for double-bit errors",
                                                         "PCIe replays",
                                                         "correctable PCIe errors",
                                                         "non-fatal PCIe errors",
                                                         "fatal PCIe errors",
                                                         "NVLink errors",
                                                         "NVLink recoveries",
                                                         "Xids",
                                                         "hardware or driver Xids",
                                                         "network port errors"};
  return texts.at(static_cast<std::size_t>(counter));
}

void describe(Finding& found, const FigureMoved& moved, const Note& /*note*/) {
  found.summary = summary_of_move(moved);
  for (const StackMark& mark : moved.marks)
    found.evidence.push_back(
        fmt::format("changed by {}: {}", day_text(mark.time), mark_text(mark)));
  std::ranges::move(cause_lines(moved.causes, "before"), std::back_inserter(found.evidence));
  if (found.evidence.empty())
    found.evidence.emplace_back("no recorded setting, clock or temperature explains it");
  if (moved.course == Course::step) {
    found.evidence.push_back(fmt::format("{} up to {}, and {} since",
                                         count_text(moved.runs_before, "run"),
                                         day_text(moved.last_good), moved.runs_since));
  }
  if (moved.course == Course::decline) {
    found.evidence.push_back(fmt::format("from {} up to {}",
                                         count_text(moved.runs_before + moved.runs_since, "run"),
                                         day_text(moved.until)));
  }
  if (moved.doubt != FigureMoved::Doubt::none) found.evidence.emplace_back(doubt_text(moved.doubt));
  if (!moved.more_checks.empty())
    found.evidence.push_back("other checks that changed: " + some_of(moved.more_checks));
}

void describe(Finding& found, const CounterGrew& grown, const Note& /*note*/) {
  const std::string when = grown.runs == 1
                               ? "on " + day_text(grown.since)
                               : fmt::format("in {} runs from {} to {}", grown.runs,
                                             day_text(grown.since), day_text(grown.until));
  if (grown.total) {
    const bool are_pages = grown.counters.front() >= Counter::pages_single_bit;
    found.summary = fmt::format("The count of {} rose by {} to {}, {}.",
                                are_pages ? "retired pages" : "remapped rows", grown.increase,
                                *grown.total, when);
    return;
  }
  Strings kinds;
  for (const Counter each : grown.counters) kinds.push_back(counter_text(each));
  found.summary =
      fmt::format("The count of {} rose by {}, {}.", join(kinds, " and "), grown.increase, when);
  if (grown.earlier_per_week)
    found.evidence = {fmt::format("until then it rose by {:.1f} a week", *grown.earlier_per_week)};
}

void describe(Finding& found, const GpuChanged& change, const Note& /*note*/) {
  const std::string slot = change.bus_id.empty() ? "" : " in slot " + change.bus_id;
  found.summary = change.came.empty() ? fmt::format("{}{} has been missing since {}.", change.gone,
                                                    slot, day_text(change.time))
                                      : fmt::format("{}{} was replaced by {} on {}.", change.gone,
                                                    slot, change.came, day_text(change.time));
  found.evidence = {"it was last seen here on " + day_text(change.last_seen)};
  if (!change.failure.empty()) found.evidence.push_back("it had failed with " + change.failure);
  if (!change.now_on.empty()) found.evidence.push_back("it is now in " + change.now_on);
}

void describe(Finding& found, const GpuMoved& move, const Note& note) {
  found.summary = fmt::format("{} moved from {} to {} on {}.", note.place.gpu, move.from,
                              note.place.hostname, day_text(move.time));
  if (move.hosts > 2) found.evidence = {"it has been in " + count_text(move.hosts, "host")};
}

void describe(Finding& found, const TooFewRuns& few, const Note& /*note*/) {
  const std::string what = few.checks.empty() ? "" : " in " + some_of(few.checks, 4);
  found.summary =
      fmt::format("Too few runs to look for a trend{}: {} measured alike, and {} are needed.", what,
                  few.runs, fewest_runs);
  found.evidence = {"runs of another level or check version, under MPS or by doctor do not count"};
}

}  // namespace gpuvet::analysis
