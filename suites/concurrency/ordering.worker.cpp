#include "suites/concurrency/ordering.hpp"

#include "suites/concurrency/graph.hpp"
#include "suites/concurrency/traced_launches.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {
namespace {

constexpr kernels::Work slow{.duration_ns = 2 * millisecond_ns};

}  // namespace

void measure_default_stream(Context& context) {
  const Stream before({}, cudaStreamDefault);
  const Stream after({}, cudaStreamDefault);
  const Stream unbound;
  bool kept = true;
  context.metric("at_once", best_of_three([&] {
                   TracedLaunches launches(context, 4);
                   launches.launch(unbound.get(), {.duration_ns = 4 * slow.duration_ns});
                   for (cudaStream_t stream : {before.get(), cudaStreamLegacy, after.get()})
                     launches.launch(stream, slow);
                   const auto ran = launches.finish();
                   kept = kept && ran[2].start >= ran[1].end && ran[3].start >= ran[2].end;
                   return timeline::most_at_once({ran[0], ran[2]});
                 }));
  context.detail("order_kept", kept);
}

void measure_event_order(Context& context) {
  constexpr std::size_t links = 32;
  const std::array<Stream, 4> streams;
  const std::vector<Event> done(links);
  TracedLaunches launches(context, links);
  std::vector<timeline::Stretch> ran;
  context.timed([&] {
    for (std::size_t i = 0; i < links; ++i) {
      cudaStream_t stream = streams.at(i % streams.size()).get();
      if (i > 0) done[i - 1].hold_back(stream);
      launches.launch(stream, {.duration_ns = millisecond_ns / 2});
      done[i].record(stream);
    }
    ran = launches.finish();
    return ran.back().end / 1e6;
  });
  std::vector<double> handovers_us;
  for (std::size_t i = 1; i < links; ++i) handovers_us.push_back(ran[i].start - ran[i - 1].end);
  context.detail("order_kept", std::ranges::min(handovers_us) >= 0);
  context.duration("handover", 1, handovers_us);
}

void measure_graph_branches(Context& context) {
  const Stream& trunk = context.stream();
  const std::array<Stream, branch_count> branches;
  const Event forked;
  const Event joined;
  bool kept = true;
  context.metric("at_once", best_of_three([&] {
                   TracedLaunches launches(context, branch_count + 2);
                   const Graph diamond(trunk, [&] {
                     launches.launch(trunk.get(), slow);
                     forked.record(trunk.get());
                     for (const Stream& branch : branches) {
                       forked.hold_back(branch.get());
                       launches.launch(branch.get(), slow);
                       joined.record(branch.get());
                       joined.hold_back(trunk.get());
                     }
                     launches.launch(trunk.get(), slow);
                   });

                   diamond.launch();
                   const auto ran = launches.finish();
                   const std::vector middle(ran.begin() + 1, ran.end() - 1);
                   for (const auto& each : middle)
                     kept = kept && each.start >= ran.front().end && each.end <= ran.back().start;
                   return timeline::most_at_once(middle);
                 }));
  context.detail("order_kept", kept);
}

}  // namespace gpuvet::concurrency
