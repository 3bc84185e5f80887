#pragma once

#include <array>
#include <cstdint>

#include "harness/analysis/noise/robust.hpp"

/// What one figure did over time. docs/history.md has the method.
namespace gpuvet::analysis {

enum class Course : std::uint8_t {
  step,
  decline,
  /// Only the newest run is worse.
  low_run,
  recovered,
  improved,
  steady,
  too_few_runs,
  not_judged
};
constexpr auto names(Course /*unused*/) {
  return std::array{"step",     "decline", "low_run",      "recovered",
                    "improved", "steady",  "too_few_runs", "not_judged"};
}

inline constexpr std::size_t fewest_runs = 5;

/// All but `deviations` are logarithms.
struct ShapeCriteria {
  /// The scatter between healthy runs. What is seen can widen it, but not narrow it.
  double deviation = 0;
  double least_difference = 0;
  /// How many standard errors a change must reach.
  double deviations = 0;
};

struct Shape {
  Course course = Course::steady;
  double before = 0;
  double after = 0;
  /// `before` is the level from run `start` on, and `onset` is the first run that has left it.
  std::size_t start = 0;
  std::size_t onset = 0;
  /// For each step, the earliest and the latest run that can be the first after it.
  std::vector<std::pair<std::size_t, std::size_t>> steps;
  /// Of one that has recovered, the first run that is back.
  std::size_t end = 0;
  /// `before` is a rise that did not last long, and the figure is no worse than at first.
  bool only_lost_a_rise = false;
  /// One run is all that shows it, or all that it is held against.
  bool rests_on_one_run = false;
  /// Of a low run: it is further out than even heavy tails reach.
  bool is_far = false;
};

/// `merits` are logarithms of which higher is better, at least `fewest_runs`, the oldest first.
/// `times` do not fall, and have any unit.
Shape shape_of(const Numbers& times, const Numbers& merits, const ShapeCriteria& by);

}  // namespace gpuvet::analysis
