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
  return too_little_overlap(evidence, "the two copies ran one after the other");
}

}  // namespace

Descriptor copy_overlap() {
  return {.purpose = "Copies overlap a kernel, and each other.",
          .method =
              "A kernel watches the first and last words of a copy in each direction, and records "
              "when they change.",
          .execution = {.uses_host_link = true},
          .metrics = {{.name = "with_kernel",
                       .unit = "copies",
                       .counts = "copies that made progress during a kernel, out of 2",
                       .assessed = true},
                      {.name = "with_each_other",
                       .unit = "%",
                       .counts = "overlap of the two copies, as a share of the shorter one's time",
                       .assessed = true}},
          .assess = assess_copy_overlap,
          .note = [](const Evidence& seen) {
            return fmt::format("overlap a kernel; {:.0f}% with each other",
                               metric_value(seen.record, "with_each_other"));
          }};
}

}  // namespace gpuvet::concurrency
