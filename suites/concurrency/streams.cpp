#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/concurrency/board.hpp"
#endif

/// How many kernels in separate streams run at once.
namespace gpuvet::concurrency {
namespace {

#ifdef GPUVET_WORKER
/// Fills one stream after the other with `depth` kernels, and counts only each stream's first.
void measure_streams(Context& context, std::size_t count, std::size_t depth,
                     std::uint64_t duration_ms) {
  context.parameter("streams", count);
  const std::vector<Stream> streams(count);
  context.metric("at_once", best_of_three([&] {
                   Board board(context, count * depth);
                   for (const Stream& stream : streams) {
                     for (std::size_t i = 0; i < depth; ++i)
                       board.launch(stream.get(), {.duration_ns = duration_ms * millisecond_ns});
                   }
                   const std::vector<timeline::Stretch> all = board.finish();
                   std::vector<timeline::Stretch> firsts;
                   for (std::size_t i = 0; i < all.size(); i += depth) firsts.push_back(all[i]);
                   return timeline::most_at_once(firsts);
                 }));
}
#endif

/// From the CUDA programming guide's table of compute capabilities.
int documented_grids(const Gpu& gpu) {
  return capability(gpu) == 61 ? 32 : 128;
}

}  // namespace

Descriptor streams() {
  return {.purpose = "Kernels in separate streams run at the same time.",
          .method = "Eight streams each run one thread for 5 ms; their timestamps must overlap.",
          .metrics = {kernels_at_once("of 8")},
          .assess = [](const Evidence& seen) { return expect_at_once(seen, 8); },
          .measure = GPUVET_MEASURE([](Context& context) { measure_streams(context, 8, 1, 5); })};
}

Descriptor resident_grids() {
  return {.purpose = "As many kernels are resident as CUDA documents.",
          .method = "160 streams each run one thread for 8 ms.",
          .metrics = {kernels_at_once("of 160")},
          .assess =
              [](const Evidence& seen) { return expect_at_once(seen, documented_grids(seen.gpu)); },
          .note =
              [](const Evidence& seen) {
                return fmt::format("{} documented", documented_grids(seen.gpu));
              },
          .measure = GPUVET_MEASURE([](Context& context) { measure_streams(context, 160, 1, 8); })};
}

Descriptor work_queues() {
  return {.purpose = "How many streams advance before one waits for another's work.",
          .method =
              "Puts two kernels into each of 32 streams, stream by stream. Where streams share a "
              "work queue, one's first kernel is stuck behind another's second.",
          .metrics = {kernels_at_once("first kernels, of 32")},
          // An MPS client has two queues, and others eight.
          .assess =
              [](const Evidence& seen) {
                return expect_at_once(seen, seen.conditions.mps_client ? 2 : 4);
              },
          .note = [](const Evidence&) { return "of 32 streams"; },
          .measure = GPUVET_MEASURE([](Context& context) { measure_streams(context, 32, 2, 2); })};
}

}  // namespace gpuvet::concurrency
