#include "suites/concurrency/ordering.hpp"

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

/// The orders that CUDA guarantees. Each kernel lasts far longer than a launch, so one that failed
/// to wait would be seen to start early.
namespace gpuvet::concurrency {
namespace {

Findings order_then_overlap(const Evidence& evidence, const std::string& summary, int least) {
  const Findings broken = expect_order(evidence, summary);
  return broken.empty() ? expect_at_once(evidence, least) : broken;
}

}  // namespace

Descriptor default_stream() {
  return {.purpose = "The default stream is a barrier, except to non-blocking streams.",
          .method =
              "A kernel in the legacy default stream must run after one in a blocking stream and "
              "before the next, while one in a non-blocking stream goes on.",
          .metrics = {kernels_at_once(
              "kernels running at once, in the default stream and the non-blocking one")},
          .assess = [](const Evidence& seen) {
            return order_then_overlap(seen, "The default stream did not act as a barrier.", 2);
          }};
}

Descriptor event_order() {
  return {.purpose = "A stream that is told to wait for an event waits for it.",
          .method =
              "Chains 32 kernels over four streams by events; none may start before the previous "
              "one has ended.",
          .metrics = {{.name = "handover",
                       .unit = "us",
                       .better = Better::none,
                       .counts = "time from one kernel's end to the next one's start"}},
          .assess = [](const Evidence& seen) {
            return expect_order(seen, "A kernel did not wait for an event.");
          }};
}

Descriptor graph_branches() {
  return {.purpose = "A graph keeps its order, and runs its branches at the same time.",
          .method = "Launches a graph of one kernel, then four in parallel, then one.",
          .metrics = {kernels_at_once("branches running at once, out of 4")},
          .assess = [](const Evidence& seen) {
            return order_then_overlap(seen, "A graph's node ran before one that it depends on.",
                                      branch_count);
          }};
}

}  // namespace gpuvet::concurrency
