#include "suites/sharing/experiments.hpp"

#include <fmt/format.h>

#include "harness/base/enum_names.hpp"

namespace gpuvet::experiments {

double Race::length_us() const {
  const timeline::Stretch span = timeline::span_of(lanes);
  return span.end - span.start;
}

Race race(Participants& group, std::size_t count, const Order& order) {
  const std::vector<Report> reports = group.together(std::vector(count, order));
  // The timer counts from 1970, which a double cannot hold to the nanosecond.
  std::uint64_t origin_ns = ~std::uint64_t{0};
  for (const Report& report : reports) origin_ns = std::min(origin_ns, report.edges_ns.at(0));
  Race result;
  double timer_step_us = 0;
  for (const Report& report : reports) {
    std::vector<double> edges_us(report.edges_ns.size());
    std::ranges::transform(report.edges_ns, edges_us.begin(), [&](std::uint64_t edge_ns) {
      return static_cast<double>(edge_ns - origin_ns) / 1e3;
    });
    result.lanes.push_back(timeline::lane_of(edges_us));
    result.steps += static_cast<double>(report.steps);
    timer_step_us = std::max(timer_step_us, static_cast<double>(report.timer_step_ns) / 1e3);
  }
  result.analysis = timeline::analyse(result.lanes, timer_step_us);
  if (count > 1 && result.analysis.sharing == timeline::Sharing::unknown) {
    throw Stopped(
        {.code = "sharing.coarse_timer",
         .summary = fmt::format("The GPU's timer is too coarse: it advances in steps of {:g} us.",
                                timer_step_us)});
  }
  return result;
}

Order by_clock(std::uint64_t duration_ns) {
  return {.action = Action::work, .duration_ns = duration_ns};
}

Order by_work(double steps) {
  return {.action = Action::work,
          .duration_ns = 1000 * millisecond_ns,
          .steps = static_cast<std::uint64_t>(steps)};
}

void record_sharing(Context& context, const Participants& group, const Race& result) {
  context.detail("sharing", name_of(result.analysis.sharing));
  context.detail("overlap_percent", result.analysis.overlap_percent);
  context.detail("mps_client", std::ranges::all_of(group.openings(), &Report::mps_client));
}

void record_lanes(Context& context, const Race& result, const std::string& name, double length_us) {
  int number = 0;
  for (const timeline::Lane& lane : result.lanes) {
    context.add_lane(
        timeline::thinned(fmt::format("{} {}", name, ++number), lane, {.end = length_us}));
  }
}

std::vector<double> waits_behind_long_kernel(Participants& group) {
  const std::vector<Report> reports =
      group.together({by_clock(150 * millisecond_ns), {.action = Action::short_kernels}});
  // The timestamps show which of them met the long kernel: those up to the first after its end.
  const std::vector<std::uint64_t>& long_edges = reports.front().edges_ns;
  const Report& shorts = reports.back();
  std::vector<double> waits;
  for (std::size_t i = 0; i < shorts.seconds.size(); ++i) {
    const std::uint64_t start_ns = shorts.edges_ns.at(2 * i);
    if (start_ns >= long_edges.front()) waits.push_back(shorts.seconds[i]);
    if (start_ns >= long_edges.back()) break;
  }
  return waits;
}

}  // namespace gpuvet::experiments
