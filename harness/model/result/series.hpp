#pragma once

#include <algorithm>
#include <vector>

#include "harness/model/result/record.hpp"

namespace gpuvet {

/// Zero where the series has no such column, or a shorter one.
inline double reading_at(const TimeSeries& series, const std::string& column, std::size_t i) {
  const auto found = series.find(column);
  return found == series.end() || i >= found->second.size() ? 0 : found->second[i];
}

inline std::size_t length_of(const TimeSeries& series) {
  return series.contains("seconds") ? series.at("seconds").size() : 0;
}

inline std::int64_t clock_events_at(const TimeSeries& series, std::size_t i) {
  return static_cast<std::int64_t>(std::clamp(reading_at(series, "clock_events", i), 0.0, 1e9));
}

/// For each interval, whether it brought wrong data, an ECC error or a protective slowdown.
inline std::vector<bool> troubled_intervals(const TimeSeries& series) {
  using namespace clock_event;
  std::vector<bool> troubled(length_of(series));
  for (std::size_t i = 0; i < troubled.size(); ++i) {
    const auto grew = [&](const char* column) {
      return reading_at(series, column, i) > (i == 0 ? 0 : reading_at(series, column, i - 1));
    };
    troubled[i] = grew("wrong") || grew("ecc_errors") ||
                  (clock_events_at(series, i) &
                   (hardware_slowdown | hardware_thermal | software_thermal | power_brake)) != 0;
  }
  return troubled;
}

}  // namespace gpuvet
