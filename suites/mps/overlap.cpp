#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/sharing/rules.hpp"

namespace gpuvet::mps {
namespace {

std::string describe_overlap(const Evidence& evidence) {
  return fmt::format(
      "Under MPS, the kernels of two processes ran side by side {:.0f}% of the time.",
      metric_value(evidence.record, "overlap"));
}

}  // namespace

Descriptor overlap() {
  return {.purpose = "MPS clients attach, and their kernels run side by side.",
          .method = "The experiment of timeslice.two_processes, under a private MPS daemon.",
          .execution = {.worker_context = false, .starts_processes = true},
          .metrics = {{.name = "overlap",
                       .unit = "%",
                       .counts = "time running side by side, as a share of the time that both "
                                 "kernels were in progress",
                       .assessed = true},
                      {.name = "fairness",
                       .unit = "%",
                       .counts = "the smallest GPU time of a process, as a share of the largest",
                       .assessed = true}},
          .assess = sharing_rules::assess,
          .note = sharing_rules::note,
          .describe = describe_overlap};
}

}  // namespace gpuvet::mps
