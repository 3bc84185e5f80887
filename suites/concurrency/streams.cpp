#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

/// How many kernels in separate streams run at once.
namespace gpuvet::concurrency {
namespace {

/// From the CUDA programming guide's table of compute capabilities.
int documented_grids(const Gpu& gpu) {
  return capability(gpu) == 61 ? 32 : 128;
}

}  // namespace

Descriptor streams() {
  return {.purpose = "Kernels in separate streams run at the same time.",
          .method = "Eight streams each run one thread for 5 ms; their timestamps must overlap.",
          .metrics = {kernels_at_once("of 8")},
          .assess = [](const Evidence& seen) { return expect_at_once(seen, 8); }};
}

Descriptor resident_grids() {
  return {.purpose = "The GPU runs as many kernels at once as CUDA documents.",
          .method = "160 streams each run one thread for 8 ms.",
          .metrics = {kernels_at_once("of 160")},
          .assess =
              [](const Evidence& seen) { return expect_at_once(seen, documented_grids(seen.gpu)); },
          .note =
              [](const Evidence& seen) {
                return fmt::format("{} documented", documented_grids(seen.gpu));
              }};
}

Descriptor work_queues() {
  return {.purpose = "How many streams can make progress before one blocks behind another's work.",
          .method =
              "Puts two kernels into each of 32 streams, stream by stream. Where streams share a "
              "work queue, the first kernel of one waits behind the second kernel of another.",
          .metrics = {kernels_at_once("first kernels running at once, out of 32")},
          // An MPS client has two queues, and others eight.
          .assess =
              [](const Evidence& seen) {
                return expect_at_once(seen, seen.conditions.mps_client ? 2 : 4);
              },
          .note = [](const Evidence&) { return "of 32 streams"; }};
}

}  // namespace gpuvet::concurrency
