#include "harness/worker/device/traces.hpp"
#include "tests/kernels/fixture.hpp"

namespace gpuvet::kernels {
namespace {

class TracedKernels : public KernelTest {
 protected:
  [[nodiscard]] Trace traced(const Work& what) const {
    const DeviceValue<Trace> trace(stream());
    const DeviceValue<Gaps> gaps(stream());
    EXPECT_EQ(work(what, trace.get(), gaps.get(), queue()), cudaSuccess);
    return trace.read();
  }
};

TEST_F(TracedKernels, AJumpEqualsSingleSteps) {
  std::uint32_t state = 7;
  for (std::uint64_t steps = 0; steps < 1000; ++steps) {
    ASSERT_EQ(state_after(7, steps), state);
    state = (state * step_factor) + step_addend;
  }
}

TEST_F(TracedKernels, WorkEndsByTheClockOrByItsSteps) {
  const Trace clocked = traced({.duration_ns = 1'000'000, .seed = 3});
  EXPECT_GE(clocked.end_ns - clocked.start_ns, 1'000'000U);
  EXPECT_EQ(wrong_values({.seed = 3}, clocked), 0U);
  EXPECT_EQ(wrong_values({.seed = 4}, clocked), 1U);
  EXPECT_EQ(traced({.duration_ns = 10'000'000'000, .steps = 160}).steps, 160U);
}

TEST_F(TracedKernels, HeldStateIsRightOnASoundGpu) {
  const Work what{.duration_ns = 1'000'000, .blocks = 2, .threads = 1024, .hold_state = true};
  EXPECT_EQ(wrong_values(what, traced(what)), 0U);
}

TEST_F(TracedKernels, WatchingEndsAndCountingCounts) {
  const DeviceValue<std::uint32_t> word(stream());
  const DeviceValue<WatchTimes> watched(stream());
  ASSERT_EQ(count(word.get(), queue()), cudaSuccess);
  const Watch what{.word = {word.get(), word.get(), word.get(), word.get()},
                   .awaited = {1, 2, 2, 2},
                   .duration_ns = 1'000'000};
  ASSERT_EQ(watch(what, watched.get(), queue()), cudaSuccess);
  EXPECT_GT(watched.read().time_ns[0], 0U);
  EXPECT_EQ(word.read(), 1U);
}

}  // namespace
}  // namespace gpuvet::kernels
