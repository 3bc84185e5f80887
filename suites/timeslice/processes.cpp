#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::timeslice {
namespace {

std::string describe_two(const Evidence& evidence) {
  const auto figure = [&](const char* name) {
    return figure_text(metric_value(evidence.record, name));
  };
  const std::string total =
      "Together they get " + figure("throughput") + "% of what one gets alone.";
  switch (sharing_rules::sharing_of(evidence.record)) {
    case timeline::Sharing::time_sliced:
      return fmt::format(
          "Processes take turns on this GPU, and never run side by side. Each has all of it for "
          "{} us, and a switch costs {} us. {}",
          figure("slice"), figure("switch"), total);
    case timeline::Sharing::serial:
      return "A process has this GPU until its kernel ends, and others wait. " + total;
    default:
      return fmt::format("Processes run side by side on this GPU ({}). {}",
                         sharing_rules::note(evidence), total);
  }
}

Descriptor processes(std::size_t count) {
  return {.purpose = fmt::format("How {} processes share the GPU.", count),
          .method =
              "Each runs one thread that works and reads the GPU's timer. Jumps in the readings "
              "show which process ran when, and so whether they ran one after the other, in time "
              "slices or side by side.",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "slice",
                       .unit = "us",
                       .better = Better::none,
                       .counts =
                           "the length of a time slice; 0 if the processes were never interrupted"},
                      {.name = "switch",
                       .unit = "us",
                       .better = Better::none,
                       .counts = "time from one process's stop to the next one's start"},
                      {.name = "fairness",
                       .unit = "%",
                       .counts = "the smallest GPU time of a process, as a share of the largest",
                       .assessed = true},
                      {.name = "throughput",
                       .unit = "%",
                       .counts = "total verified work, as a share of what one process does alone"}},
          .assess = sharing_rules::assess,
          .note = sharing_rules::note};
}

}  // namespace

Descriptor two_processes() {
  Descriptor check = processes(2);
  check.describe = describe_two;
  return check;
}

Descriptor four_processes() {
  return processes(4);
}

}  // namespace gpuvet::timeslice
