#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/sharing/experiments.hpp"
#endif

namespace gpuvet::timeslice {
namespace {

#ifdef GPUVET_WORKER
void measure_clock_and_work(Context& context) {
  using namespace experiments;
  Group group(context, 2);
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
#endif

std::string describe_clock_and_work(const Evidence& evidence) {
  const Record& record = evidence.record;
  const bool sliced = sharing_rules::sharing_of(record) == timeline::Sharing::time_sliced;
  return fmt::format(
      "Two kernels that stop by the clock end after {:.2f} times the time of one{}, and each does "
      "{:.0f}% of the work. Two that must finish the work take {:.2f} times as long.{}",
      metric_value(record, "time_by_clock"), sliced ? ", as if they ran side by side" : "",
      metric_value(record, "work_by_clock"), metric_value(record, "time_by_work"),
      sliced ? " The clock runs on while a kernel waits for its turn." : "");
}

}  // namespace

Descriptor clock_and_work() {
  return {.purpose = "Why two kernels that end together need not have run together.",
          .method =
              "One process runs for 60 ms alone. Then two run for 60 ms each, and then two each "
              "do the work that the one did.",
          .kind = Kind::in_processes,
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "time_by_work",
                       .unit = "x",
                       .better = Better::lower,
                       .counts = "the time of a pair bounded by work, over that of one alone"},
                      {.name = "time_by_clock",
                       .unit = "x",
                       .better = Better::none,
                       .counts = "the same for a pair bounded by the clock"},
                      {.name = "work_by_clock",
                       .unit = "%",
                       .counts = "what each of that pair did, of what one does alone"}},
          .assess = sharing_rules::assess,
          .note = sharing_rules::note,
          .describe = describe_clock_and_work,
          .measure = GPUVET_MEASURE(measure_clock_and_work)};
}

}  // namespace gpuvet::timeslice
