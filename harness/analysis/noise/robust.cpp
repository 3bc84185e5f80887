#include "harness/analysis/noise/robust.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>

namespace gpuvet::analysis {
namespace {

using Sorted = std::span<const double>;

double mean(Sorted values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// The half of the values that lie closest together. Never just the lower of two equal halves, or
/// two slow nodes of four could be the norm.
Sorted tightest_half(Sorted values) {
  const std::size_t size = (values.size() + 1) / 2;
  Sorted best = values.last(size);
  for (std::size_t start = 1 - (values.size() % 2); start + size <= values.size(); ++start) {
    const Sorted half = values.subspan(start, size);
    if (half.back() - half.front() < best.back() - best.front()) best = half;
  }
  return best;
}

}  // namespace

double log_of(double value) {
  return std::log(std::max(value, 1e-30));
}

Numbers logs_of(Numbers values) {
  for (double& value : values) value = log_of(value);
  return values;
}

double percent_of(double log_ratio) {
  return 100 * std::expm1(log_ratio);
}

double log_of_percent(double percent) {
  return std::log1p(percent / 100);
}

double mid_mean(Numbers values) {
  std::ranges::sort(values);
  const std::size_t cut = (values.size() + 1) / 4;
  return mean(Sorted(values).subspan(cut, values.size() - (2 * cut)));
}

double deviation_of_residuals(Numbers residuals) {
  for (double& each : residuals) each = std::abs(each);
  return residuals.empty() ? 0 : 1.4826 * quantile(std::move(residuals), 0.5);
}

Inliers inliers_of(Numbers values) {
  std::ranges::sort(values);
  const Sorted half = tightest_half(values);
  // Half of a normal distribution spans 1.349 deviations.
  Inliers inliers{.centre = half[half.size() / 2],
                  .deviation = (half.back() - half.front()) / 1.349};
  // Wide enough to grow from a start that is too tight, as that of a few values often is.
  constexpr double reach = 3.5;
  std::size_t size = 0;
  for (int round = 0; round < 50; ++round) {
    const Sorted body(
        std::ranges::lower_bound(values, inliers.centre - (reach * inliers.deviation)),
        std::ranges::upper_bound(values, inliers.centre + (reach * inliers.deviation)));
    if (body.size() == size || body.size() < 2) break;
    size = body.size();
    const double middle = mean(body);
    double squares = 0;
    for (const double value : body) squares += (value - middle) * (value - middle);
    inliers = {.centre = body[size / 2],
               .deviation = std::sqrt(squares / static_cast<double>(size - 1))};
  }
  return inliers;
}

double deviations_for(double chance) {
  double low = 0;
  double high = 10;
  while (high - low > 1e-4) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) / 2 > chance ? low : high) = middle;
  }
  return high;
}

}  // namespace gpuvet::analysis
