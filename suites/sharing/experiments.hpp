#pragma once

#include <vector>

#include "harness/worker/sharing/participant.hpp"
#include "suites/sharing/timeline.hpp"

/// The experiments that are run both without MPS and with it. Worker only.
namespace gpuvet::experiments {

inline constexpr std::uint64_t millisecond_ns = 1'000'000;

struct Race {
  std::vector<timeline::Lane> lanes;
  timeline::Analysis analysis;
  double steps = 0;

  [[nodiscard]] double length_us() const;
  [[nodiscard]] double steps_per_us() const { return steps / length_us(); }
};

/// The first `count` of the group carry out one order at the same moment. Throws Stopped if the
/// timer is too coarse for the result to mean anything.
Race race(Participants& group, std::size_t count, const Order& order);

/// One thread that stops at a time, or after an amount of work.
Order by_clock(std::uint64_t duration_ns);
Order by_work(double steps);

/// Records how the race shared the GPU, and whether under MPS.
void record_sharing(Context& context, const Participants& group, const Race& result);

/// Keeps the race's first `length_us` as lanes called "`name` 1" and so on.
void record_lanes(Context& context, const Race& result, const std::string& name, double length_us);

/// The seconds from launch to end of the second member's short kernels, behind a long one of the
/// first member's.
std::vector<double> waits_behind_long_kernel(Participants& group);

}  // namespace gpuvet::experiments
