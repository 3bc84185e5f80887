#include "suites/sharing/timeline.hpp"

#include <cmath>

#include "harness/base/statistics.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet::timeline {
namespace {

constexpr double fine_timer_us = 0.032;

/// Made up: each process has its slice in turn, twenty times, as a timer with this step sees it.
std::vector<Lane> sliced(const std::vector<double>& slices_us, double switch_us,
                         double step_us = fine_timer_us) {
  const auto read = [&](double time) { return std::floor(time / step_us) * step_us; };
  std::vector<Lane> lanes(slices_us.size());
  double now = 0;
  for (std::size_t turn = 0; turn < 20 * lanes.size(); ++turn) {
    const double slice = slices_us[turn % lanes.size()];
    lanes[turn % lanes.size()].push_back({.start = read(now), .end = read(now + slice)});
    now += slice + switch_us;
  }
  return lanes;
}

TEST(Timeline, KernelsThatDoNotMeetAreSerial) {
  EXPECT_EQ(analyse({{{0, 5000}}, {{5100, 10100}}}, fine_timer_us).sharing, Sharing::serial);
  EXPECT_EQ(analyse({{{5000, 10000}}, {{0, 5001}}}, fine_timer_us).sharing, Sharing::serial);
}

TEST(Timeline, SlicesAreNotMistakenForOverlapAlthoughBothEndTogether) {
  for (const std::size_t processes : {2U, 4U}) {
    const Analysis found = analyse(sliced(std::vector(processes, 2090.0), 150), fine_timer_us);
    EXPECT_EQ(found.sharing, Sharing::time_sliced);
    EXPECT_EQ(found.overlap_percent, 0);
    EXPECT_THAT(found.slices_us, testing::Each(testing::DoubleNear(2090, 0.1)));
    EXPECT_NEAR(median(found.switches_us), 150, 0.1);
    EXPECT_GT(found.fairness_percent, 94);
  }
}

TEST(Timeline, KernelsThatRunThroughoutAreConcurrentDespiteAHiccup) {
  const Analysis found = analyse({{{0, 4000}, {4100, 10000}}, {{0, 10050}}}, fine_timer_us);
  EXPECT_EQ(found.sharing, Sharing::concurrent);
  EXPECT_NEAR(found.overlap_percent, 99, 1e-9);
  EXPECT_THAT(found.slices_us, IsEmpty());
}

TEST(Timeline, HalfAnOverlapIsNeitherKind) {
  EXPECT_EQ(analyse({{{0, 2500}, {7500, 10000}}, {{0, 10000}}}, fine_timer_us).sharing,
            Sharing::mixed);
}

TEST(Timeline, UnequalSlicesAreUnfair) {
  const Analysis found = analyse(sliced({6000, 2000}, 150), fine_timer_us);
  EXPECT_EQ(found.sharing, Sharing::time_sliced);
  EXPECT_NEAR(found.fairness_percent, 100.0 / 3, 0.01);
}

TEST(Timeline, ACoarseTimerBlursTheFiguresAndAVeryCoarseOneGivesNoAnswer) {
  const Analysis blurred = analyse(sliced({2090, 2090}, 150, 100), 100);
  EXPECT_EQ(blurred.sharing, Sharing::time_sliced);
  EXPECT_NEAR(median(blurred.slices_us), 2090, 100);
  // Such a timer shows no breaks, which must not be read as running side by side.
  EXPECT_EQ(analyse({{{0, 200000}}, {{2000, 202000}}}, 1000).sharing, Sharing::unknown);
}

TEST(Timeline, StretchesThatOnlyTouchAreNotAtOnce) {
  EXPECT_EQ(most_at_once({{0, 5}, {5, 9}}), 1);
  EXPECT_EQ(most_at_once({{0, 5}, {1, 2}, {3, 9}, {4, 6}}), 3);
}

TEST(Timeline, ThinningClipsToTheWindow) {
  EXPECT_THAT(thinned("a", {{0, 10}, {20, 30}, {40, 50}}, {5, 25}).edges_us,
              ElementsAre(0, 5, 15, 20));
}

TEST(Timeline, RecordedOnesAreSlicedWithoutMpsAndConcurrentWithIt) {
  Result result = recorded();
  const auto analysis_of = [&](const char* id) {
    std::vector<Lane> lanes;
    for (const TimelineLane& lane : record_of(result, id).timeline)
      lanes.push_back(lane_of(lane.edges_us));
    return analyse(lanes, 1);
  };
  for (const char* id : {"timeslice.two_processes", "timeslice.four_processes"}) {
    EXPECT_EQ(analysis_of(id).sharing, Sharing::time_sliced);
    EXPECT_NEAR(median(analysis_of(id).slices_us), 2090, 20);
    EXPECT_NEAR(median(analysis_of(id).switches_us), 155, 25);
  }
  EXPECT_EQ(analysis_of("mps.overlap").sharing, Sharing::concurrent);
}

TEST(GreenContexts, AKernelOutsideItsSmsFails) {
  Result result = recorded();
  record_of(result, "concurrency.green_contexts").details["confined"] = false;
  EXPECT_EQ(judged(result).verdict, Verdict::fail);
}

}  // namespace
}  // namespace gpuvet::timeline
