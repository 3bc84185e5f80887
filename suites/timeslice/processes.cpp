#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/sharing/experiments.hpp"
#endif

namespace gpuvet::timeslice {
namespace {

#ifdef GPUVET_WORKER
void measure_processes(Context& context, std::size_t count) {
  using namespace experiments;
  Group group(context, count);
  const std::uint64_t duration_ns = 100 * millisecond_ns * count;
  context.parameter("duration_ms", std::size_t{duration_ns / millisecond_ns});
  const Race alone = race(group, 1, by_clock(40 * millisecond_ns));
  const Race shared = race(group, count, by_clock(duration_ns));
  record_sharing(context, group, shared);
  record_lanes(context, shared, "process", 27'000);
  // Kernels that are never interrupted have neither slices nor switches.
  const auto record = [&](const char* name, const std::vector<double>& samples_us) {
    if (samples_us.empty()) {
      context.metric(name, 0);
    } else {
      context.duration(name, 1, samples_us);
    }
  };
  record("slice", shared.analysis.slices_us);
  record("switch", shared.analysis.switches_us);
  context.metric("fairness", shared.analysis.fairness_percent);
  context.metric("throughput", 100 * shared.steps_per_us() / alone.steps_per_us());
}
#endif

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
  return {
      .purpose = fmt::format("How {} processes share the GPU.", count),
      .method =
          "Each runs one thread that works and reads the GPU's timer. The breaks in the readings "
          "show who ran when, and so whether they ran in turn, in slices or side by side.",
      .kind = Kind::in_processes,
      .requirements = sharing_rules::several_processes(),
      .metrics = {{.name = "slice",
                   .unit = "us",
                   .better = Better::none,
                   .counts = "a stretch between two breaks; 0 if there are none"},
                  {.name = "switch",
                   .unit = "us",
                   .better = Better::none,
                   .counts = "from one process's stop to the next one's start"},
                  {.name = "fairness",
                   .unit = "%",
                   .counts = "the least time got, of the most",
                   .assessed = true},
                  {.name = "throughput",
                   .unit = "%",
                   .counts = "verified work, of one process's alone"}},
      .assess = sharing_rules::assess,
      .note = sharing_rules::note,
      .measure = GPUVET_MEASURE([=](Context& context) { measure_processes(context, count); })};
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
