#include "suites/concurrency/traced_launches.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {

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
    context.duration(name, 100, context.sample(5, [&](std::uint32_t) {
      TracedLaunches launches(context, 2);
      launches.launch(background.get(), bulk);
      launches.launch(latecomer.get(), {.duration_ns = 1000, .threads = 1024});
      const auto ran = launches.finish();
      // Not seconds but a share, which the repetitions carry as well.
      return std::clamp((ran[1].start - ran[0].start) / (ran[0].end - ran[0].start), 1e-3, 1.0);
    }));
  };
  measure("urgent_wait", greatest);
  measure("equal_wait", least);
}

}  // namespace gpuvet::concurrency
