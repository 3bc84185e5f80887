#include <cmath>

#include "harness/analysis/digest/waivers.hpp"
#include "harness/analysis/history/history.hpp"
#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {
namespace {

using Doubt = FigureMoved::Doubt;

/// One figure in the runs that measured it alike.
struct Measurements {
  struct One {
    std::uint32_t sighting = 0;
    float value = 0;
    float cpu_reference = 0;
  };

  const Series* series = nullptr;
  std::uint8_t depth = 0;
  bool has_limit = false;
  bool steadied = true;
  std::vector<One> runs;
};

/// In the order of the checks.
std::vector<Measurements> measurements_of(const Sightings& seen) {
  std::vector<Measurements> all;
  std::map<std::tuple<const Series*, const Model*, std::uint8_t>, std::size_t> places;
  std::map<std::tuple<const void*, const Model*, std::uint8_t>, std::vector<std::size_t>> layouts;
  for (std::uint32_t i = 0; i < seen.size(); ++i) {
    const PackedCard& card = *seen[i].card;
    const std::uint8_t depth = seen[i].run->depth;
    std::vector<std::size_t>& layout = layouts[{card.slots, card.model, depth}];
    for (std::size_t at = 0; at < card.slots->size(); ++at) {
      const FigureSlot& slot = (*card.slots)[at];
      if (at == layout.size()) {
        layout.push_back(
            places.try_emplace({slot.series, card.model, depth}, all.size()).first->second);
        if (layout.back() == all.size())
          all.push_back({.series = slot.series, .depth = depth, .has_limit = slot.has_limit});
      }
      Measurements& figure = all[layout[at]];
      figure.steadied = figure.steadied && slot.steadied;
      figure.runs.push_back(
          {.sighting = i,
           .value = card.values[slot.at],
           .cpu_reference = slot.has_cpu_reference ? card.values[slot.at + 1] : 0});
    }
  }
  sort_stably(all, {}, [](const Measurements& each) { return each.series->order; });
  return all;
}

bool can_be_judged(const Series& series) {
  return series.noise.effect >= Effect::warn && !series.under_mps;
}

bool follows_host(const Series& series) {
  return series.noise.host_bound || series.noise.cpu_share > 0 ||
         series.noise.effect < Effect::fail;
}

class TrendFinder {
 public:
  TrendFinder(const Sightings& seen, const Measurements& figure)
      : seen_(&seen),
        figure_(&figure),
        series_(figure.series),
        noise_(figure.steadied ? series_->steadied_noise : series_->noise),
        count_(figure.runs.size()) {}

  /// Without its points.
  Trend judge(double deviations) {
    const std::size_t ends = std::max<std::size_t>(count_ / 4, 1);
    Trend trend{.series = series_,
                .depth = figure_->depth,
                .has_limit = figure_->has_limit,
                .course = can_be_judged(*series_) ? Course::too_few_runs : Course::not_judged,
                .runs = count_,
                .before = middle(0, ends),
                .after = middle(count_ - ends, count_)};
    if (trend.course == Course::not_judged || count_ < fewest_runs) return trend;
    find_shape(deviations);
    trend.course = shape_.course;
    if (shape_.course == Course::steady) return trend;
    trend.before = value_at(shape_.before);
    trend.after = value_at(shape_.after);
    trend.since = sighting(shape_.onset).time();
    if (!corrects_for_cpu() || !has_moved(trend)) return trend;
    // As in `compare`, a figure that has not moved is never called worse.
    trend.before = middle(shape_.start, shape_.onset);
    const std::size_t end = shape_.course == Course::recovered ? shape_.end : count_;
    trend.after = middle(end - std::min<std::size_t>(end - shape_.onset, 3), end);
    if (3 * sign_ * (log_of(trend.before) - log_of(trend.after)) < loss()) {
      trend.course = Course::steady;
      trend.since.reset();
    }
    return trend;
  }

  /// For a trend that has moved. Nothing where another host explains it.
  [[nodiscard]] std::optional<Note> note_for(const Trend& trend, const Place& place) const {
    constexpr std::array codes{"history.step", "history.decline", "history.low_run",
                               "history.recovered"};
    Note note{.code = codes.at(static_cast<std::size_t>(trend.course)),
              .place = place,
              .check = series_->check,
              .metric = series_->metric,
              .weight = loss()};
    FigureMoved moved = detail_for(trend);
    const auto doubt = [&](Doubt why, Effect most) {
      if (note.effect <= most) return;
      note.effect = most;
      moved.doubt = why;
    };
    note.effect = std::min(note.effect, noise_.effect);
    if (series_->better == Better::none) note.effect = std::min(note.effect, Effect::warn);
    if (trend.course == Course::low_run && !shape_.is_far) note.effect = Effect::info;
    if (shape_.rests_on_one_run) doubt(Doubt::one_run, Effect::warn);
    if (shape_.only_lost_a_rise && marks_between(shape_.start - 1, shape_.start).empty())
      doubt(Doubt::lost_rise, Effect::info);
    const bool at_move = std::ranges::count(moved.marks, host_setting, &StackMark::setting) > 0;
    if (at_move && follows_host(*series_)) {
      if (loss() < fixed_allowance(noise_)) return std::nullopt;
      doubt(Doubt::other_host, Effect::warn);
    }
    if (noise_.host_bound && loss() < fixed_allowance(noise_))
      doubt(Doubt::host_load, Effect::warn);
    // Air and power differ between hosts, about as much as cards do.
    if (at_move && loss() < noise_.card_least_difference) doubt(Doubt::other_host, Effect::warn);
    if (moved.causes.busy_host && note.effect > Effect::info) {
      note.code = slow_host_code;
      note.effect = std::min(note.effect, usual_effect(slow_host_code));
    }
    note.detail = std::move(moved);
    return note;
  }

  [[nodiscard]] std::vector<TimePoint> points() const {
    std::vector<TimePoint> all(count_);
    for (std::size_t i = 0; i < count_; ++i)
      all[i] = {.time = sighting(i).time(), .value = figure_->runs[i].value};
    return thinned_points(all);
  }

 private:
  [[nodiscard]] const Sighting& sighting(std::size_t run) const {
    return (*seen_)[figure_->runs[run].sighting];
  }

  [[nodiscard]] double middle(std::size_t first, std::size_t end) const {
    Numbers values;
    for (std::size_t i = first; i < end; ++i) values.push_back(figure_->runs[i].value);
    return median(std::move(values));
  }

  [[nodiscard]] double loss() const { return shape_.before - shape_.after; }
  [[nodiscard]] double value_at(double merit) const { return std::exp(sign_ * merit); }

  [[nodiscard]] bool corrects_for_cpu() const {
    return noise_.cpu_share > 0 &&
           std::ranges::count(figure_->runs, 0.0F, &Measurements::One::cpu_reference) == 0;
  }

  [[nodiscard]] ShapeCriteria criteria(double deviations) const {
    ShapeCriteria by{.deviation = noise_.run,
                     .least_difference = noise_.run_least_difference,
                     .deviations = deviations};
    // The known deviations are from runs minutes apart. A host's load also shifts over weeks.
    if (follows_host(*series_)) by.deviation *= 1.5;
    // A healthy H100's copies have dropped by 5.5% and stayed there, as between two hosts.
    if (noise_.host_bound)
      by.least_difference = std::max(by.least_difference, noise_.card_least_difference);
    // A guess gives way to what the runs show.
    if (!noise_.known && count_ >= enough_values) by.deviation = by.least_difference / 6;
    return by;
  }

  void find_shape(double deviations) {
    const bool corrects = corrects_for_cpu();
    const auto& runs = figure_->runs;
    Numbers weeks(count_);
    Numbers logs(count_);
    for (std::size_t i = 0; i < count_; ++i) {
      weeks[i] = static_cast<double>(sighting(i).time()) / week_seconds;
      logs[i] = log_of(runs[i].value);
      if (corrects)
        logs[i] -= noise_.cpu_share * log_of(runs[i].cpu_reference / runs.front().cpu_reference);
    }
    const auto look = [&](double sign) {
      Numbers merits = logs;
      for (double& each : merits) each *= sign;
      sign_ = sign;
      shape_ = shape_of(weeks, merits, criteria(deviations));
    };
    look(series_->better == Better::lower ? -1 : 1);
    // Where neither way is better, either is a change.
    if (series_->better == Better::none && shape_.course >= Course::improved) look(-1);
  }

  /// From one of the figure's runs to a later one.
  [[nodiscard]] std::vector<StackMark> marks_between(std::size_t first, std::size_t last) const {
    Sightings runs;
    for (std::size_t i = first; i <= last; ++i) runs.push_back(sighting(i));
    return marks_of(runs, true);
  }

  [[nodiscard]] LikelyCauses causes() const {
    constexpr std::size_t compared = 7;
    const auto unpack = [&](std::size_t run) {
      return unpacked(*sighting(run).run, *sighting(run).card);
    };
    std::vector<Digest> earlier;
    const std::size_t runs = shape_.onset - shape_.start;
    for (std::size_t i = 0; i < runs; i += (runs / compared) + 1)
      earlier.push_back(unpack(shape_.start + i));
    CardRuns others;
    for (const Digest& run : earlier) others.push_back({.run = &run, .card = &run.cards.back()});
    const auto of_run = [&](std::size_t run) {
      const Digest slow = unpack(run);
      return likely_causes({.run = &slow, .card = &slow.cards.back()}, others, *series_);
    };
    const std::size_t last = shape_.course == Course::recovered ? shape_.end - 1 : count_ - 1;
    LikelyCauses found = of_run(last);
    // A host that is busy once does not excuse weeks of loss.
    if (last > shape_.onset && !of_run(last - 1).busy_host) found.busy_host.reset();
    // The marks say when these changed.
    found.settings.clear();
    return found;
  }

  [[nodiscard]] FigureMoved detail_for(const Trend& trend) const {
    constexpr std::size_t most_marks = 8;
    const bool is_over = trend.course == Course::recovered;
    FigureMoved moved{.series = series_,
                      .course = trend.course,
                      .before = trend.before,
                      .after = trend.after,
                      .last_good = sighting(shape_.onset - 1).time(),
                      .since = sighting(shape_.onset).time(),
                      .until = sighting(is_over ? shape_.end : count_ - 1).time(),
                      .runs_before = shape_.onset - shape_.start,
                      .runs_since = (is_over ? shape_.end : count_) - shape_.onset,
                      .causes = causes()};
    auto spans = shape_.steps;
    if (spans.empty()) spans = {{shape_.onset, count_ - 1}};
    for (const auto& [earliest, latest] : spans)
      std::ranges::move(marks_between(earliest - 1, latest), std::back_inserter(moved.marks));
    sort_stably(moved.marks, {},
                [](const StackMark& mark) { return mark.setting != host_setting; });
    moved.marks.resize(std::min(moved.marks.size(), most_marks));
    return moved;
  }

  const Sightings* seen_;
  const Measurements* figure_;
  const Series* series_;
  Noise noise_;
  std::size_t count_;
  Shape shape_;
  /// It makes a logarithm a merit.
  double sign_ = 1;
};

/// Its loss can then never be measured again.
bool has_newer_method(const Measurements& figure, const std::vector<Measurements>& all) {
  return std::ranges::any_of(all, [&](const Measurements& other) {
    return other.series->version > figure.series->version && other.runs.size() >= fewest_runs &&
           other.runs.back().sighting > figure.runs.back().sighting &&
           other.series->check == figure.series->check;
  });
}

void lower(Note& note, Doubt why, Effect most) {
  if (note.effect <= most) return;
  note.effect = most;
  std::get<FigureMoved>(note.detail).doubt = why;
}

/// One for each check, since its figures move together. In a large history, only a GPU's worst.
void add_worst(Notes found, const FigureRules& rules, Notes& notes) {
  sort_stably(found, std::greater{}, [&](const Note& note) {
    return std::tuple(effect_under_policy(note, *rules.newest_run), note.effect,
                      std::get<FigureMoved>(note.detail).series->headline, note.weight);
  });
  const std::size_t most = rules.kept == KeptFigures::first ? 2 : found.size();
  const std::size_t first = notes.size();
  Strings checks;
  for (Note& note : found) {
    if (std::ranges::count(checks, note.check) > 0) continue;
    checks.push_back(note.check);
    if (checks.size() <= most) {
      notes.push_back(std::move(note));
    } else {
      std::get<FigureMoved>(notes[first].detail).more_checks.push_back(note.check);
    }
  }
}

std::optional<TooFewRuns> lacking_runs(const std::vector<Measurements>& all) {
  std::uint32_t newest = 0;
  for (const Measurements& figure : all) newest = std::max(newest, figure.runs.back().sighting);
  TooFewRuns few;
  bool any_judged = false;
  for (const Measurements& figure : all) {
    if (figure.runs.back().sighting != newest || !can_be_judged(*figure.series)) continue;
    if (figure.runs.size() >= fewest_runs) {
      any_judged = true;
    } else if (figure.series->headline) {
      few.runs = std::max(few.runs, figure.runs.size());
      few.checks.push_back(figure.series->check);
    }
  }
  if (!any_judged) return TooFewRuns{.runs = few.runs};
  return few.checks.empty() ? std::nullopt : std::optional(few);
}

/// The first headline that has a physical limit, in the way that has the most runs.
const Measurements* leading_figure(const std::vector<Measurements>& all) {
  const auto lead = std::ranges::max_element(all, {}, [](const Measurements& each) {
    return std::tuple(each.series->headline, each.has_limit, each.runs.size());
  });
  return lead == all.end() ? nullptr : &*lead;
}

}  // namespace

std::optional<TooFewRuns> follow_figures(const Sightings& seen, const FigureRules& rules,
                                         Track& track, Notes& notes) {
  const std::vector<Measurements> all = measurements_of(seen);
  const Measurements* lead = leading_figure(all);
  Notes found;
  std::vector<std::pair<Trend, TrendFinder>> trends;
  for (const Measurements& figure : all) {
    TrendFinder finder(seen, figure);
    Trend trend = finder.judge(rules.deviations);
    std::optional<Note> note =
        has_moved(trend) ? finder.note_for(trend, track.place) : std::nullopt;
    if (note) {
      if (has_newer_method(figure, all)) lower(*note, Doubt::newer_method, Effect::warn);
      if (!track.in_service) lower(*note, Doubt::removed, Effect::info);
      trend.effect = note->effect;
      found.push_back(std::move(*note));
    } else if (has_moved(trend)) {
      trend.course = Course::not_judged;
    }
    trends.emplace(&figure == lead ? trends.begin() : trends.end(), std::move(trend),
                   std::move(finder));
  }
  const auto first_note = std::ssize(notes);
  add_worst(std::move(found), rules, notes);
  for (auto& [trend, finder] : trends) {
    const Series* series = trend.series;
    const bool has_note =
        has_moved(trend) &&
        std::any_of(notes.begin() + first_note, notes.end(), [&](const Note& note) {
          return std::get<FigureMoved>(note.detail).series == series;
        });
    if (track.figures.empty() || has_note || rules.kept == KeptFigures::all ||
        (rules.kept == KeptFigures::headlines && (series->headline || has_moved(trend)))) {
      trend.points = finder.points();
      track.figures.push_back(std::move(trend));
    }
  }
  return lacking_runs(all);
}

}  // namespace gpuvet::analysis
