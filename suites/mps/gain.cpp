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
  return {.purpose =
              "How much more throughput MPS gives than time-slicing, for tiny and for full-size "
              "kernels.",
          .method =
              "Two processes run kernels at the same time, first time-sliced and then under MPS. "
              "Kernels of one thread are MPS's best case. Kernels with 1,024 threads on every SM "
              "are the size of a large model's, and gain only the time of the context switches. "
              "One process also launches short kernels behind the other's long one.",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = sharing_rules::several_processes(),
          .metrics = {{.name = "throughput",
                       .unit = "x",
                       .counts = "verified work with MPS, over that without",
                       .assessed = true},
                      {.name = "throughput_full",
                       .unit = "x",
                       .counts = "the same for kernels with 1,024 threads on every SM",
                       .may_be_absent = true},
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
            const double full = metric_value(seen.record, "throughput_full");
            return fmt::format(
                "{}a short kernel takes {} us, not {}",
                full > 0 ? fmt::format("{:.2f} x if kernels fill the GPU; ", full) : "",
                figure_text(metric_value(seen.record, "wait")),
                figure_text(metric_value(seen.record, "wait_without")));
          }};
}

}  // namespace gpuvet::mps
