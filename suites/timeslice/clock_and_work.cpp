#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::timeslice {
namespace {

std::string describe_clock_and_work(const Evidence& evidence) {
  const Record& record = evidence.record;
  const bool sliced = sharing_rules::sharing_of(record) == timeline::Sharing::time_sliced;
  return fmt::format(
      "Two kernels that run for a fixed time finish in {:.2f} times the time of one{}, and each "
      "does {:.0f}% of the work. Two that do a fixed amount of work take {:.2f} times as long.{}",
      metric_value(record, "time_by_clock"), sliced ? ", as if they ran side by side" : "",
      metric_value(record, "work_by_clock"), metric_value(record, "time_by_work"),
      sliced ? " The clock keeps running while a kernel waits for its turn." : "");
}

}  // namespace

Descriptor clock_and_work() {
  return {
      .purpose = "Shows that two kernels that finish together need not have run at the same time.",
      .method =
          "One process runs for 60 ms alone. Then two run for 60 ms each, and then two each "
          "do the work that the one did.",
      .execution = {.worker_context = false, .starts_processes = true},
      .requirements = sharing_rules::several_processes(),
      .metrics =
          {{.name = "time_by_work",
            .unit = "x",
            .better = Better::lower,
            .counts = "the time of two fixed-work kernels, divided by the time of one alone"},
           {.name = "time_by_clock",
            .unit = "x",
            .better = Better::none,
            .counts = "the time of two fixed-time kernels, divided by the time of one alone"},
           {.name = "work_by_clock",
            .unit = "%",
            .counts = "the work of each fixed-time kernel, as a share of what one does alone"}},
      .assess = sharing_rules::assess,
      .note = sharing_rules::note,
      .describe = describe_clock_and_work};
}

}  // namespace gpuvet::timeslice
