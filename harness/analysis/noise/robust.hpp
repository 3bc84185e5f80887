#pragma once

#include <cstddef>
#include <vector>

#include "harness/base/statistics.hpp"

/// Statistics that a few wild values do not move.
namespace gpuvet::analysis {

using Numbers = std::vector<double>;

/// Figures are compared by ratio. Zero, as of an overlap that has ended, stays finite.
double log_of(double value);
Numbers logs_of(Numbers values);
/// The change that the logarithm of a ratio stands for.
double percent_of(double log_ratio);
double log_of_percent(double percent);

/// The mean of the middle half.
double mid_mean(Numbers values);
/// From the median distance to zero, scaled to a normal distribution's deviation.
double deviation_of_residuals(Numbers residuals);

/// The main body of some values.
struct Inliers {
  double centre = 0;
  double deviation = 0;
};

/// Sets far values aside until none is left to set aside. Of two equal halves, the higher is
/// taken as the body: pass values for which higher is better.
Inliers inliers_of(Numbers values);

/// The number of deviations that a normal value exceeds, on one side, with this chance.
double deviations_for(double chance);

}  // namespace gpuvet::analysis
