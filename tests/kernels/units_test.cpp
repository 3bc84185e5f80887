#include "kernels/unit_answers.hpp"
#include "tests/kernels/fixture.hpp"

namespace gpuvet::kernels {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters.
class UnitKernels : public KernelTest, public testing::WithParamInterface<Unit> {
 protected:
  [[nodiscard]] static UnitWork sound_work() {
    return {.unit = GetParam(), .seed = 7, .rounds = 5, .shared_bytes = 48U << 10U};
  }

  [[nodiscard]] BlockReport report_of(const UnitWork& work) const {
    const DeviceValue<BlockReport> report(stream());
    EXPECT_EQ(exercise_unit(work, report.get(), 1, queue()), cudaSuccess);
    return report.read();
  }
};

TEST_P(UnitKernels, EveryThreadGivesTheHostsAnswer) {
  const BlockReport report = report_of(sound_work());
  EXPECT_GT(report.cycles, 0U);
  for (unsigned thread = 0; thread < unit_threads; ++thread) {
    const UnitAnswer right = known_answer(thread, sound_work());
    ASSERT_NEAR(report.answers[thread].approximate, right.approximate, special_tolerance);
    ASSERT_TRUE(GetParam() == Unit::special || report.answers[thread].bits == right.bits) << thread;
  }
}

TEST_P(UnitKernels, OneFlippedOperandChangesAnAnswerAndExtraRoundsDoNot) {
  const BlockReport sound = report_of(sound_work());
  const auto differs = [&](int UnitWork::* fault) {
    UnitWork work = sound_work();
    work.*fault = static_cast<int>(sound.sm);
    // A lone block need not return to the same SM.
    BlockReport report = report_of(work);
    for (int again = 0; again < 1000 && report.sm != sound.sm; ++again) report = report_of(work);
    return !std::ranges::equal(report.answers, sound.answers, {}, &UnitAnswer::bits,
                               &UnitAnswer::bits);
  };
  EXPECT_TRUE(differs(&UnitWork::wrong_sm));
  EXPECT_FALSE(differs(&UnitWork::slow_sm));
}

INSTANTIATE_TEST_SUITE_P(Units, UnitKernels,
                         testing::Values(Unit::integer, Unit::fp32, Unit::fp64, Unit::special,
                                         Unit::tensor, Unit::shared));

}  // namespace
}  // namespace gpuvet::kernels
