#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harness/model/result/record.hpp"

/// What in-kernel timestamps say of how kernels shared a GPU.
namespace gpuvet::timeline {

/// A time in which a kernel ran without a break, in microseconds.
struct Stretch {
  double start = 0;
  double end = 0;
};
/// One kernel's stretches, in order. It has at least one.
using Lane = std::vector<Stretch>;

enum class Sharing : std::uint8_t { serial, time_sliced, concurrent, mixed, unknown };
constexpr auto names(Sharing /*unused*/) {
  return std::array{"serial", "time_sliced", "concurrent", "mixed", "unknown"};
}

/// All of it is taken from the window in which every kernel had begun and none had ended.
struct Analysis {
  Sharing sharing = Sharing::unknown;
  /// The share of the window in which two or more ran.
  double overlap_percent = 0;
  /// The least time that a kernel got, against the most.
  double fairness_percent = 100;
  /// Stretches with a break at both ends.
  std::vector<double> slices_us;
  /// From one kernel's stop to another's start.
  std::vector<double> switches_us;
};

/// A timer with steps near a slice's length hides the breaks, and gives `unknown`.
Analysis analyse(const std::vector<Lane>& lanes, double timer_step_us);

/// The most stretches that ran at one time.
int most_at_once(const std::vector<Stretch>& stretches);

/// From the first start to the last end.
Stretch span_of(const std::vector<Lane>& lanes);

/// From starts and ends by turns.
Lane lane_of(const std::vector<double>& edges_us);

/// What lies within `window`, counted from its start, and no more than a drawing can show.
TimelineLane thinned(std::string name, const Lane& lane, Stretch window);

}  // namespace gpuvet::timeline
