#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/concurrency/board.hpp"
#endif

namespace gpuvet::concurrency {
namespace {

#ifdef GPUVET_WORKER
void measure_priorities(Context& context) {
  int least = 0;
  int greatest = 0;
  require(cudaDeviceGetStreamPriorityRange(&least, &greatest), "asking for the priorities");
  context.detail("levels", std::int64_t{least} - greatest + 1);
  const Stream background({}, cudaStreamNonBlocking, least);
  const kernels::Work bulk{.duration_ns = millisecond_ns / 5,
                           .blocks = 40 * static_cast<unsigned>(context.gpu().sm_count),
                           .threads = 1024};
  const auto measure = [&](const char* name, int priority) {
    const Stream latecomer({}, cudaStreamNonBlocking, priority);
    context.duration(name, 100, Context::sample(5, [&](std::uint32_t) {
                       Board board(context, 2);
                       board.launch(background.get(), bulk);
                       board.launch(latecomer.get(), {.duration_ns = 1000, .threads = 1024});
                       const auto ran = board.finish();
                       // Not seconds but a share, which the repetitions carry as well.
                       return std::clamp(
                           (ran[1].start - ran[0].start) / (ran[0].end - ran[0].start), 1e-3, 1.0);
                     }));
  };
  measure("urgent_wait", greatest);
  measure("equal_wait", least);
}
#endif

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
          .note =
              [](const Evidence& seen) {
                return fmt::format("of a kernel waited for; {:.0f}% at equal priority",
                                   metric_value(seen.record, "equal_wait"));
              },
          .measure = GPUVET_MEASURE(measure_priorities)};
}

}  // namespace gpuvet::concurrency
