#include "harness/analysis/history/shape.hpp"

#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

namespace gpuvet::analysis {
namespace {

/// Fewer runs than this are set aside as outliers, and have rules of their own at either end.
constexpr std::size_t runs_of_a_level = 3;
constexpr std::size_t runs_of_a_decline = 5;
/// How much more a mean may scatter than it would if each run were independent of the last.
constexpr double least_wandering = 1.5;
constexpr double most_wandering = 2.5;

double real(std::size_t count) {
  return static_cast<double>(count);
}

/// From the differences between neighbours, which a step or a slope hardly moves.
double scatter_of(const Numbers& values) {
  Numbers differences(values.size() - 1);
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] = values[i + 1] - values[i];
  const double reach = 4 * deviation_of_residuals(differences);
  double squares = 0;
  double count = 0;
  for (const double each : differences) {
    if (std::abs(each) > reach) continue;
    squares += each * each;
    ++count;
  }
  return std::sqrt(squares / count / 2);
}

/// Pulls each value to within `reach` of the median of the five around it.
Numbers without_outliers(const Numbers& values, double reach) {
  Numbers tamed = values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<double, fewest_runs> near{};
    const std::size_t first =
        std::min(i - std::min<std::size_t>(i, 2), values.size() - near.size());
    std::copy_n(&values[first], near.size(), near.begin());
    std::ranges::sort(near);
    tamed[i] = std::clamp(values[i], near[2] - reach, near[2] + reach);
  }
  return tamed;
}

/// The runs from `first` up to `end`.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// A level that drops at one run, or that sinks in a line from one run on.
struct Fit {
  bool is_line = false;
  std::size_t onset = 0;
  double before = 0;
  double after = 0;
  /// What it takes off the sum of squares about the mean.
  double explained = 0;
};

class ShapeFinder {
 public:
  ShapeFinder(Numbers times, const Numbers& merits, const ShapeCriteria& by)
      : by_(by),
        times_(std::move(times)),
        raw_(&merits),
        count_(merits.size()),
        seen_(scatter_of(merits)),
        deviation_(std::max({by.deviation, seen_, 1e-6})),
        values_(without_outliers(merits, 2.5 * deviation_)),
        sums_(count_ + 1) {
    const double last = times_.back();
    const bool has_dates = last > times_.front();
    for (std::size_t i = 0; i < count_; ++i) {
      times_[i] = has_dates ? times_[i] - last : real(i);
      sums_[i + 1] = sums_[i] + values_[i];
    }
    find_levels();
  }

  [[nodiscard]] Shape shape() const {
    if (auto fall = lasting_fall()) return with_recovery(std::move(*fall));
    if (auto fall = fall_at_the_end()) return std::move(*fall);
    if (auto fall = fall_at_the_start()) return with_recovery(std::move(*fall));
    if (auto dip = past_dip()) return std::move(*dip);
    const bool is_better = is_below(levels_.front(), levels_.back());
    const std::size_t ends = std::max<std::size_t>(count_ / 4, 2);
    return {.course = is_better ? Course::improved : Course::steady,
            .before = mean(is_better ? levels_.front() : Stretch{0, ends}),
            .after = mean(is_better ? levels_.back() : Stretch{count_ - ends, count_}),
            .onset = levels_.back().first};
  }

 private:
  [[nodiscard]] double mean(Stretch runs) const {
    return (sums_[runs.end] - sums_[runs.first]) / real(runs.size());
  }

  /// How far `low` is below `high`, in units that make its standard error one deviation.
  [[nodiscard]] double contrast(Stretch low, Stretch high) const {
    return (mean(high) - mean(low)) / std::sqrt((1 / real(low.size())) + (1 / real(high.size())));
  }

  /// The contrast that is needed where the runs scatter by `seen`. Few runs say little of their
  /// scatter, so Student's distribution applies; the known deviation counts as eight more runs, as
  /// far as these bear it out.
  [[nodiscard]] double needed(double seen, std::size_t runs) const {
    const double known = by_.deviation;
    const double weight = seen <= known ? 8 : 8 * std::pow(known / seen, 2);
    const double own = real(runs - 2);
    const double freedom = own + weight;
    const double pooled = std::sqrt(((own * seen * seen) + (weight * known * known)) / freedom);
    // Wallace's approximation of Student's quantile from the normal one.
    const double student =
        std::sqrt(freedom * std::expm1(by_.deviations * by_.deviations * (freedom - 1.5) /
                                       std::pow(freedom - 1, 2)));
    return std::max({by_.deviations * known, student * std::max(pooled, seen), 1e-6});
  }

  /// Enough where another test has shown that something happened.
  [[nodiscard]] bool seems_below(Stretch low, Stretch high) const {
    return mean(high) - mean(low) >= by_.least_difference && contrast(low, high) >= 3 * deviation_;
  }

  [[nodiscard]] bool is_below(Stretch low, Stretch high) const {
    // Levels were picked for being far apart, which a margin makes up for.
    return std::min(low.size(), high.size()) >= runs_of_a_level && seems_below(low, high) &&
           contrast(low, high) >=
               std::max(1.25 * needed(seen_, count_), needed(most_wandering * seen_, count_));
  }

  /// Splits where the contrast is largest, again and again, and then joins what is alike.
  void find_levels() {
    constexpr std::size_t most_levels = 32;
    levels_ = {{.first = 0, .end = count_}};
    while (levels_.size() < most_levels) {
      double best = 2 * deviation_;
      std::size_t split = 0;
      for (const Stretch level : levels_) {
        for (std::size_t at = level.first + 2; at + 2 <= level.end; ++at) {
          const double size = std::abs(contrast({level.first, at}, {at, level.end}));
          if (size > best) std::tie(best, split) = std::pair(size, at);
        }
      }
      if (split == 0) break;
      const auto holder = std::ranges::upper_bound(levels_, split, {}, &Stretch::end);
      const Stretch rest{.first = split, .end = std::exchange(holder->end, split)};
      levels_.insert(holder + 1, rest);
    }
    while (join_nearest_levels()) {
    }
  }

  bool join_nearest_levels() {
    double least = 4.5 * deviation_;
    auto nearest = levels_.end();
    for (auto level = levels_.begin() + 1; level != levels_.end(); ++level) {
      const double size = std::abs(contrast(*(level - 1), *level));
      if (size < least) std::tie(least, nearest) = std::pair(size, level);
    }
    if (nearest == levels_.end()) return false;
    (nearest - 1)->end = nearest->end;
    levels_.erase(nearest);
    return true;
  }

  [[nodiscard]] Fit best_step(std::size_t start) const {
    Fit best;
    for (std::size_t at = start + runs_of_a_level; at + runs_of_a_level <= count_; ++at) {
      const double size = contrast({at, count_}, {start, at});
      if (size <= 0 || size * size <= best.explained) continue;
      best = {.onset = at,
              .before = mean({start, at}),
              .after = mean({at, count_}),
              .explained = size * size};
    }
    return best;
  }

  /// Least squares on the time since each possible onset, from running sums.
  [[nodiscard]] Fit best_line(std::size_t start) const {
    const double runs = real(count_ - start);
    const double centre = mean({start, count_});
    Fit best;
    double time = 0;
    double time_squared = 0;
    double value = 0;
    double product = 0;
    for (std::size_t at = count_ - 1; at > start; --at) {
      time += times_[at];
      time_squared += times_[at] * times_[at];
      value += values_[at] - centre;
      product += times_[at] * (values_[at] - centre);
      const double after = real(count_ - at);
      const double from = times_[at - 1];
      const double sum = time - (after * from);
      const double spread =
          time_squared - (2 * from * time) + (after * from * from) - (sum * sum / runs);
      if (count_ - at < runs_of_a_decline || from >= times_.back() || spread <= 0) continue;
      const double slope = (product - (from * value)) / spread;
      if (slope >= 0 || slope * slope * spread <= best.explained) continue;
      const double before = centre - (slope * sum / runs);
      best = {.is_line = true,
              .onset = at,
              .before = before,
              .after = before + (slope * (times_.back() - from)),
              .explained = slope * slope * spread};
    }
    return best;
  }

  [[nodiscard]] Numbers residuals(const Fit& fit, std::size_t start) const {
    Numbers left;
    const double from = times_[fit.onset - 1];
    for (std::size_t i = start; i < count_; ++i) {
      double share = i < fit.onset ? 0 : 1;
      if (fit.is_line && i >= fit.onset) share = (times_[i] - from) / (times_.back() - from);
      left.push_back(values_[i] - std::lerp(fit.before, fit.after, share));
    }
    return left;
  }

  /// The scatter about a fit, widened where it wanders, as a shared host's figures do. Further
  /// steps look like wandering too, so there is a cap.
  [[nodiscard]] double scatter_about(const Numbers& left) const {
    double squares = 0;
    double lagged = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
      squares += left[i] * left[i];
      if (i > 0) lagged += left[i] * left[i - 1];
    }
    if (squares <= 0) return 0;
    const double runs = real(left.size());
    // A fit takes some of the correlation out of its residuals.
    const double correlation = std::clamp((lagged / squares) + (3 / runs), 0.0, 0.8);
    const double wandering =
        std::sqrt(squares / (runs - 2) * (1 + correlation) / (1 - correlation));
    return std::min(wandering, most_wandering * seen_);
  }

  /// Whether a few sharp steps describe the runs better than the line does.
  [[nodiscard]] bool is_stairs(const Numbers& left_by_line, std::size_t start) const {
    double gain = 0;
    for (const double each : left_by_line) gain += each * each;
    double price = -2;
    for (const Stretch level : levels_) {
      if (level.first < start) continue;
      for (std::size_t i = level.first; i < level.end; ++i)
        gain -= std::pow(values_[i] - mean(level), 2);
      ++price;
    }
    return price > 0 && gain > 20 * price * deviation_ * deviation_;
  }

  /// The runs around `at` that fit a step nearly as well.
  [[nodiscard]] std::pair<std::size_t, std::size_t> near_step(Stretch runs, std::size_t at) const {
    const auto explained = [&](std::size_t split) {
      return std::pow(contrast({split, runs.end}, {runs.first, split}), 2);
    };
    const double enough = explained(at) - (8 * seen_ * seen_) - 1e-12;
    std::pair range(at, at);
    while (range.first > runs.first + 1 && explained(range.first - 1) > enough) --range.first;
    while (range.second + 1 < runs.end && explained(range.second + 1) > enough) ++range.second;
    return range;
  }

  /// From the level at `start` to the last one.
  [[nodiscard]] Shape stairs_from(std::size_t start) const {
    const auto first = std::ranges::find(levels_, start, &Stretch::first);
    Shape shape{.course = Course::step,
                .before = mean(*first),
                .after = mean(levels_.back()),
                .start = start,
                .onset = levels_.back().first};
    for (auto level = first + 1; level != levels_.end(); ++level) {
      if (mean(*level) > std::min(mean(*(level - 1)), shape.before)) continue;
      if (shape.steps.empty()) shape.onset = level->first;
      shape.steps.push_back(near_step({(level - 1)->first, level->end}, level->first));
    }
    return shape;
  }

  /// `start` is where a level begins.
  [[nodiscard]] std::optional<Shape> fall_from(std::size_t start) const {
    const Stretch first = *std::ranges::find(levels_, start, &Stretch::first);
    const Fit fit = std::ranges::max(best_step(start), best_line(start), {}, &Fit::explained);
    if (fit.before - fit.after >= by_.least_difference && fit.explained > 0) {
      const Numbers left = residuals(fit, start);
      // Half a year of runs is too short to show that a figure does not wander.
      const double least = least_wandering * by_.deviations * by_.deviation;
      if (std::sqrt(fit.explained) >= std::max(least, needed(scatter_about(left), left.size()))) {
        if (is_stairs(left, start) && seems_below(levels_.back(), first)) return stairs_from(start);
        Shape shape{.course = fit.is_line ? Course::decline : Course::step,
                    .before = fit.before,
                    .after = fit.after,
                    .start = start,
                    .onset = fit.onset};
        if (!fit.is_line) shape.steps = {near_step({start, count_}, fit.onset)};
        return shape;
      }
    }
    return is_below(levels_.back(), first) ? std::optional(stairs_from(start)) : std::nullopt;
  }

  /// Against the first level, or else against one that the figure rose to later.
  [[nodiscard]] std::optional<Shape> lasting_fall() const {
    std::vector<Stretch> tops{levels_.front()};
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      if (mean(levels_[i]) - mean(levels_[i - 1]) >= by_.least_difference / 2)
        tops.push_back(levels_[i]);
    }
    for (const Stretch& top : tops) {
      // A later rise may have made up for it.
      if (&top != &tops.back() && !seems_below(levels_.back(), top)) continue;
      std::optional<Shape> fall = fall_from(top.first);
      if (!fall) continue;
      constexpr std::size_t runs_of_a_new_normal = 12;
      const std::size_t held = (fall->course == Course::step ? fall->onset : count_) - top.first;
      fall->only_lost_a_rise = top.first > 0 && held < runs_of_a_new_normal &&
                               mean(levels_.front()) - fall->after < by_.least_difference;
      return fall;
    }
    return std::nullopt;
  }

  /// The newest runs may be back already, though too few to be a level.
  [[nodiscard]] Shape with_recovery(Shape fall) const {
    const auto is_back = [&](std::size_t run) {
      const double value = (*raw_)[run];
      return fall.before - value < std::max(by_.least_difference, 2 * deviation_) &&
             value - fall.after > std::max(4 * deviation_, (fall.before - fall.after) / 2);
    };
    if (!is_back(count_ - 1)) return fall;
    fall.course = Course::recovered;
    fall.end = count_ - (is_back(count_ - 2) ? 2 : 1);
    return fall;
  }

  /// The loss that two runs in a row must each have, in place of a level's mean.
  [[nodiscard]] double loss_of_a_pair() const {
    return std::max(by_.least_difference, 1.25 * needed(seen_, count_));
  }

  /// The same for one run. Noise with heavy tails gets far, once.
  [[nodiscard]] double loss_of_one() const {
    return std::max(by_.least_difference, 5.5 * needed(seen_, count_));
  }

  [[nodiscard]] std::optional<Shape> fall_at_the_end() const {
    const double usual = mean({count_ - std::min<std::size_t>(count_, 10), count_ - 2});
    const double last = raw_->back();
    const double previous = (*raw_)[count_ - 2];
    if (usual - last < loss_of_a_pair()) return std::nullopt;
    if (usual - previous < loss_of_a_pair()) {
      return Shape{.course = Course::low_run,
                   .before = usual,
                   .after = last,
                   .onset = count_ - 1,
                   .steps = {{count_ - 1, count_ - 1}},
                   .rests_on_one_run = true,
                   .is_far = usual - last >= loss_of_one()};
    }
    return Shape{.course = Course::step,
                 .before = usual,
                 .after = (last + previous) / 2,
                 .onset = count_ - 2,
                 .steps = {{count_ - 2, count_ - 2}}};
  }

  [[nodiscard]] std::optional<Shape> fall_at_the_start() const {
    const double since = std::max(mean({2, count_}), mean({count_ - runs_of_a_level, count_}));
    const bool is_pair = std::min((*raw_)[0], (*raw_)[1]) - since >= loss_of_a_pair();
    // Unlike a low newest run, a high first one is never confirmed or refuted by the next.
    if (!is_pair && raw_->front() - since < 1.5 * loss_of_one()) return std::nullopt;
    const std::size_t onset = is_pair ? 2 : 1;
    return Shape{.course = Course::step,
                 .before = (raw_->front() + (*raw_)[onset - 1]) / 2,
                 .after = since,
                 .onset = onset,
                 .steps = {{onset, onset}},
                 .rests_on_one_run = !is_pair};
  }

  /// The latest level that is below the first, and that the figure has left again.
  [[nodiscard]] std::optional<Shape> past_dip() const {
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      if (!is_below(*level, levels_.front()) || !seems_below(*level, levels_.back())) continue;
      if (seems_below(levels_.back(), levels_.front())) return stairs_from(0);
      return Shape{.course = Course::recovered,
                   .before = mean(levels_.front()),
                   .after = mean(*level),
                   .onset = level->first,
                   .steps = {{level->first, level->first}},
                   .end = level->end};
    }
    return std::nullopt;
  }

  ShapeCriteria by_;
  Numbers times_;
  const Numbers* raw_;
  std::size_t count_;
  /// The scatter that the runs show, and the one that is used.
  double seen_;
  double deviation_;
  /// Without outliers, and their running sum.
  Numbers values_;
  Numbers sums_;
  std::vector<Stretch> levels_;
};

}  // namespace

Shape shape_of(const Numbers& times, const Numbers& merits, const ShapeCriteria& by) {
  return ShapeFinder(times, merits, by).shape();
}

}  // namespace gpuvet::analysis
