#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "harness/model/result/conditions.hpp"

namespace gpuvet {

/// Readings of one kind. It counts each whole number, so days of them take no more room than
/// seconds.
class ReadingCounts {
 public:
  void add(std::optional<int> reading) {
    if (!reading) return;
    ++counts_[*reading];
    ++total_;
    recent_sum_ += *reading;
    ++recent_count_;
  }

  [[nodiscard]] std::optional<Spread> spread() const {
    if (total_ == 0) return std::nullopt;
    return Spread{
        .min = at(0), .median = (at((total_ - 1) / 2) + at(total_ / 2)) / 2, .max = at(total_ - 1)};
  }

  /// Of the readings since the last call.
  std::optional<double> take_mean() {
    const auto count = std::exchange(recent_count_, 0);
    if (count == 0) return std::nullopt;
    return std::exchange(recent_sum_, 0) / static_cast<double>(count);
  }

 private:
  [[nodiscard]] double at(std::int64_t rank) const {
    auto entry = counts_.begin();
    while ((rank -= entry->second) >= 0) ++entry;
    return entry->first;
  }

  std::map<int, std::int64_t> counts_;
  std::int64_t total_ = 0;
  double recent_sum_ = 0;
  std::int64_t recent_count_ = 0;
};

}  // namespace gpuvet
