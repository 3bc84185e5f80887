#include "harness/base/statistics.hpp"
#include "suites/measurements.hpp"
#include "suites/mps/private_mps.hpp"

namespace gpuvet::mps {
namespace {

struct Performance {
  double steps_per_us = 0;
  double wait_us = 0;
  double full_size_us = 0;
};

/// A fixed amount of work, since blocks that wait for an SM would each run a fixed time in full.
Order full_size_work(Participants& pair) {
  using namespace experiments;
  const Race alone =
      race(pair, 1, {.action = Action::hold_state, .duration_ns = 30 * millisecond_ns});
  Order order = by_work(alone.steps);
  order.action = Action::hold_state;
  return order;
}

Performance performance_of(Participants& pair, std::optional<Order>& full_size) {
  using namespace experiments;
  // The waits come first, and wake the clocks.
  const double wait_us = 1e6 * median(waits_behind_long_kernel(pair));
  if (!full_size) full_size = full_size_work(pair);
  return {.steps_per_us = race(pair, 2, by_clock(100 * millisecond_ns)).steps_per_us(),
          .wait_us = wait_us,
          .full_size_us = race(pair, 2, *full_size).length_us()};
}

}  // namespace

void measure_gain(Context& context) {
  const std::string program = usable_program(context);
  std::optional<Order> full_size;
  const Performance sliced = [&] {
    Participants processes(context, 2);
    return performance_of(processes, full_size);
  }();
  const MpsDaemon daemon(program);
  Participants clients(context, 2, daemon.client_environment());
  require_attached(daemon, clients);
  const Performance shared = performance_of(clients, full_size);
  context.detail(steadied_detail, true);
  context.metric("throughput", shared.steps_per_us / sliced.steps_per_us);
  context.metric("throughput_full", sliced.full_size_us / shared.full_size_us);
  context.metric("wait", shared.wait_us);
  context.metric("wait_without", sliced.wait_us);
}

}  // namespace gpuvet::mps
