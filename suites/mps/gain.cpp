#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::mps {
namespace {

Findings assess_gain(const Evidence& evidence) {
  const double gain = metric_value(evidence.record, "throughput");
  if (gain >= 1.2) return {};
  return {finding("mps.no_gain",
                  fmt::format("MPS gave {:.2f} times the throughput; about 2 is usual.", gain))};
}

}  // namespace

Descriptor gain() {
  return {.purpose = "What MPS gains over time-slicing.",
          .method =
              "Two processes work, and one launches short kernels behind the other's long one: "
              "first without MPS, then with it. Their kernels have one thread, which is MPS's best "
              "case.",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "throughput",
                       .unit = "x",
                       .counts = "verified work with MPS, over that without",
                       .assessed = true},
                      {.name = "wait",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "a short kernel's time from launch to end, with MPS"},
                      {.name = "wait_without",
                       .unit = "us",
                       .better = Better::lower,
                       .counts = "the same without"}},
          .assess = assess_gain,
          .note = [](const Evidence& seen) {
            return fmt::format("a short kernel takes {} us, not {}",
                               figure_text(metric_value(seen.record, "wait")),
                               figure_text(metric_value(seen.record, "wait_without")));
          }};
}

}  // namespace gpuvet::mps
