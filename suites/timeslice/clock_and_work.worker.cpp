#include "suites/measurements.hpp"
#include "suites/sharing/experiments.hpp"

namespace gpuvet::timeslice {

void measure_clock_and_work(Context& context) {
  using namespace experiments;
  Participants group(context, 2);
  const Order timed = by_clock(60 * millisecond_ns);
  // The first run wakes the clocks.
  race(group, 1, timed);
  const Race alone = race(group, 1, timed);
  const Race clocked = race(group, 2, timed);
  const Race worked = race(group, 2, by_work(alone.steps));
  record_sharing(context, group, worked);
  record_lanes(context, clocked, "by clock", clocked.length_us());
  record_lanes(context, worked, "by work", worked.length_us());
  context.metric("time_by_work", worked.length_us() / alone.length_us());
  context.metric("time_by_clock", clocked.length_us() / alone.length_us());
  context.metric("work_by_clock", 100 * clocked.steps / 2 / alone.steps);
}

}  // namespace gpuvet::timeslice
