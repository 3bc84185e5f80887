#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

namespace gpuvet::concurrency {
namespace {

Findings assess_priorities(const Evidence& evidence) {
  const double wait = metric_value(evidence.record, "urgent_wait");
  if (wait <= 50) return {};
  return too_little_overlap(evidence,
                            fmt::format("the urgent kernel waited for {:.0f}% of the other", wait),
                            "concurrency.priority_ignored");
}

}  // namespace

Descriptor priorities() {
  return {.purpose = "An urgent stream's kernel goes before waiting blocks.",
          .method =
              "Fills the GPU with 20 or more waves of blocks, then launches one block: at the "
              "highest priority, and at the same one.",
          .metrics = {{.name = "urgent_wait",
                       .unit = "%",
                       .better = Better::lower,
                       .counts = "of the large kernel's time, until the small one starts",
                       .assessed = true},
                      {.name = "equal_wait",
                       .unit = "%",
                       .better = Better::none,
                       .counts = "the same at equal priority"}},
          .assess = assess_priorities,
          .note = [](const Evidence& seen) {
            return fmt::format("of a kernel waited for; {:.0f}% at equal priority",
                               metric_value(seen.record, "equal_wait"));
          }};
}

}  // namespace gpuvet::concurrency
