#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

using DoctorOnABusyNode = ShellTest;

TEST_F(DoctorOnABusyNode, ShowsTheJobAndThePowerCapAndStillPasses) {
  EXPECT_THAT(shell("STAND_IN='gpus=8' gpuvet doctor").out, Not(HasSubstr("STATE")));
  const Outcome one = shell("STAND_IN='gpus=8 only=5 utilization=97' gpuvet doctor");
  EXPECT_EQ(one.code, 0) << one.out;
  EXPECT_THAT(one.out, testing::ContainsRegex("\n4 +0% [^\n]* C\n5 +97% [^\n]* C +busy\n"));
  const Outcome capped = shell("STAND_IN='neighbour=77 clock_events=4' gpuvet doctor");
  EXPECT_EQ(capped.code, 0) << capped.out;
  EXPECT_THAT(capped.out,
              testing::ContainsRegex(
                  R"(1 \(1 GiB\) +[0-9,]+ MHz +650 W +40 C +busy, throttled: power cap)"));
}

}  // namespace
}  // namespace gpuvet
