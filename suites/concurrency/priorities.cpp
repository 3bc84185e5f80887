#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

namespace gpuvet::concurrency {
namespace {

Findings assess_priorities(const Evidence& evidence) {
  const double wait = metric_value(evidence.record, "urgent_wait");
  if (wait <= 50) return {};
  return too_little_overlap(
      evidence,
      fmt::format("the high-priority kernel waited for {:.0f}% of the other kernel's run time",
                  wait),
      "concurrency.priority_ignored");
}

}  // namespace

Descriptor priorities() {
  return {
      .purpose = "A kernel in a high-priority stream runs ahead of blocks that are already queued.",
      .method =
          "Fills the GPU with 20 or more waves of blocks, then launches one block: once at the "
          "highest priority, and once at equal priority.",
      .metrics = {{.name = "urgent_wait",
                   .unit = "%",
                   .better = Better::lower,
                   .counts = "the small kernel's wait, as a share of the large kernel's run time",
                   .assessed = true},
                  {.name = "equal_wait",
                   .unit = "%",
                   .better = Better::none,
                   .counts = "the same at equal priority"}},
      .assess = assess_priorities,
      .note = [](const Evidence& seen) {
        return fmt::format("wait at high priority; {:.0f}% at equal priority",
                           metric_value(seen.record, "equal_wait"));
      }};
}

}  // namespace gpuvet::concurrency
