#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace gpuvet {

/// NaN for no samples, which the judge treats as a figure that was not measured.
inline double median(std::vector<double> samples) {
  if (samples.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace gpuvet
