#pragma once

#include <functional>
#include <vector>

#include "harness/base/statistics.hpp"
#include "harness/worker/context.hpp"

/// Work on several GPUs from one thread.
namespace gpuvet::interconnect {

/// Gives the GPU's context, after making it the one that launches and allocations go to.
inline Context& at(Context* context) {
  context->device().activate();
  return *context;
}

/// A size that fits every GPU of the team.
inline std::size_t fitting_all(const Context& context, std::size_t wanted, std::size_t parts) {
  for (const Context* each : context.team()) wanted = each->fitting(wanted, parts);
  return wanted;
}

/// Runs `enqueue` so that what it puts into the GPUs' streams starts at once. Gives each one's
/// seconds.
inline std::vector<double> time_together(const std::vector<Context*>& gpus,
                                         const std::function<void()>& enqueue) {
  constexpr std::uint64_t head_start_ns_a_gpu = 300'000;
  for (Context* gpu : gpus) at(gpu).stream().wait();
  for (Context* gpu : gpus) at(gpu).device().start_timer(head_start_ns_a_gpu * gpus.size());
  enqueue();
  for (Context* gpu : gpus) at(gpu).device().stop_timer();
  std::vector<double> seconds;
  seconds.reserve(gpus.size());
  for (Context* gpu : gpus) seconds.push_back(at(gpu).device().timed_seconds());
  return seconds;
}

/// After one warm-up. A node has many pairs, so three samples must do.
inline double median_of_three(Context& context, const std::function<double()>& seconds) {
  seconds();
  return median(context.repeat(3, [&](int) { return seconds(); }));
}

}  // namespace gpuvet::interconnect
