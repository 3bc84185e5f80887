#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

namespace gpuvet::concurrency {
namespace {

Findings assess_copy_overlap(const Evidence& evidence) {
  if (metric_value(evidence.record, "with_kernel") < 2) {
    return too_little_overlap(evidence, "a copy made no progress while a kernel ran");
  }
  if (evidence.gpu.copy_engines < 2 || metric_value(evidence.record, "with_each_other") >= 50)
    return {};
  return too_little_overlap(evidence, "the two copies took turns");
}

}  // namespace

Descriptor copy_overlap() {
  return {.purpose = "Copies overlap a kernel, and each other.",
          .method =
              "A kernel watches the first and last words of a copy in each direction, and notes "
              "when they change.",
          .execution = {.uses_host_link = true},
          .metrics = {{.name = "with_kernel",
                       .unit = "copies",
                       .counts = "of 2, seen in progress",
                       .assessed = true},
                      {.name = "with_each_other",
                       .unit = "%",
                       .counts = "of the shorter copy's time",
                       .assessed = true}},
          .assess = assess_copy_overlap,
          .note = [](const Evidence& seen) {
            return fmt::format("beside a kernel; {:.0f}% beside each other",
                               metric_value(seen.record, "with_each_other"));
          }};
}

}  // namespace gpuvet::concurrency
