#include "suites/sharing/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace gpuvet::timeline {
namespace {

/// A break shows only if it is three steps long, and slices are about 2 ms.
constexpr double coarsest_timer_us = 200;

double length_within(Stretch stretch, Stretch window) {
  return std::max(0.0, std::min(stretch.end, window.end) - std::max(stretch.start, window.start));
}

/// Each start as +1 and each end as -1, in order of time, ends first.
std::vector<std::pair<double, int>> changes_of(const std::vector<Stretch>& stretches) {
  std::vector<std::pair<double, int>> changes;
  for (const Stretch& stretch : stretches) {
    changes.emplace_back(stretch.start, 1);
    changes.emplace_back(stretch.end, -1);
  }
  std::ranges::sort(changes);
  return changes;
}

void measure_overlap_and_switches(const std::vector<Stretch>& all, Stretch window,
                                  Analysis& result) {
  double overlap = 0;
  int running = 0;
  double since = 0;
  for (const auto& [time, change] : changes_of(all)) {
    if (running >= 2) overlap += length_within({.start = since, .end = time}, window);
    if (running == 0 && since >= window.start && time <= window.end && since < time) {
      result.switches_us.push_back(time - since);
    }
    running += change;
    since = time;
  }
  result.overlap_percent = 100 * overlap / (window.end - window.start);
}

}  // namespace

Analysis analyse(const std::vector<Lane>& lanes, double timer_step_us) {
  if (lanes.size() < 2 || timer_step_us > coarsest_timer_us) return {};
  Stretch window = span_of(lanes);
  double shortest = window.end - window.start;
  for (const Lane& lane : lanes) {
    window = {.start = std::max(window.start, lane.front().start),
              .end = std::min(window.end, lane.back().end)};
    shortest = std::min(shortest, lane.back().end - lane.front().start);
  }
  if (window.end - window.start <= shortest / 20) return {.sharing = Sharing::serial};

  Analysis result;
  std::vector<Stretch> all;
  std::vector<double> running_times;
  for (const Lane& lane : lanes) {
    double& running = running_times.emplace_back();
    for (std::size_t i = 0; i < lane.size(); ++i) {
      const Stretch stretch = lane[i];
      all.push_back(stretch);
      running += length_within(stretch, window);
      if (i > 0 && i + 1 < lane.size() && stretch.start >= window.start &&
          stretch.end <= window.end) {
        result.slices_us.push_back(stretch.end - stretch.start);
      }
    }
  }
  const auto [least, most] = std::ranges::minmax(running_times);
  result.fairness_percent = most > 0 ? 100 * least / most : 0;
  measure_overlap_and_switches(all, window, result);
  result.sharing = result.overlap_percent >= 80 ? Sharing::concurrent : Sharing::mixed;
  if (result.overlap_percent <= 5) result.sharing = Sharing::time_sliced;
  return result;
}

int most_at_once(const std::vector<Stretch>& stretches) {
  int running = 0;
  int most = 0;
  for (const auto& [time, change] : changes_of(stretches)) {
    running += change;
    most = std::max(most, running);
  }
  return most;
}

Stretch span_of(const std::vector<Lane>& lanes) {
  Stretch span = lanes.front().front();
  for (const Lane& lane : lanes) {
    span = {.start = std::min(span.start, lane.front().start),
            .end = std::max(span.end, lane.back().end)};
  }
  return span;
}

Lane lane_of(const std::vector<double>& edges_us) {
  Lane lane;
  for (std::size_t i = 0; i + 1 < edges_us.size(); i += 2) {
    lane.push_back({.start = edges_us[i], .end = edges_us[i + 1]});
  }
  return lane;
}

TimelineLane thinned(std::string name, const Lane& lane, Stretch window) {
  constexpr std::size_t most_edges = 128;
  TimelineLane kept{.name = std::move(name)};
  for (const Stretch& stretch : lane) {
    if (length_within(stretch, window) <= 0 || kept.edges_us.size() >= most_edges) continue;
    kept.edges_us.push_back(std::round(std::max(stretch.start, window.start) - window.start));
    kept.edges_us.push_back(std::round(std::min(stretch.end, window.end) - window.start));
  }
  return kept;
}

}  // namespace gpuvet::timeline
