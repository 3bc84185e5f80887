#include "suites/concurrency/traced_launches.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {
namespace {

/// Fills one stream after the other with `depth` kernels, and counts only each stream's first.
void measure_streams(Context& context, std::size_t count, std::size_t depth,
                     std::uint64_t duration_ms) {
  context.parameter("streams", count);
  const std::vector<Stream> streams(count);
  context.metric("at_once", best_of_three([&] {
                   TracedLaunches launches(context, count * depth);
                   for (const Stream& stream : streams) {
                     for (std::size_t i = 0; i < depth; ++i)
                       launches.launch(stream.get(), {.duration_ns = duration_ms * millisecond_ns});
                   }
                   const std::vector<timeline::Stretch> all = launches.finish();
                   std::vector<timeline::Stretch> firsts;
                   for (std::size_t i = 0; i < all.size(); i += depth) firsts.push_back(all[i]);
                   return timeline::most_at_once(firsts);
                 }));
}

}  // namespace

void measure_streams(Context& context) {
  measure_streams(context, 8, 1, 5);
}

void measure_resident_grids(Context& context) {
  measure_streams(context, 160, 1, 8);
}

void measure_work_queues(Context& context) {
  measure_streams(context, 32, 2, 2);
}

}  // namespace gpuvet::concurrency
