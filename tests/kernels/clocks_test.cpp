#include "kernels/clocks.hpp"

#include "tests/kernels/fixture.hpp"

namespace gpuvet::kernels {
namespace {

using ClockKernels = KernelTest;

TEST_F(ClockKernels, ASpinLastsItsTimeAndTheStampsAroundItAdvance) {
  constexpr std::uint64_t duration_ns = 2'000'000;
  const DeviceValue<SpinReport> report(stream());
  const DeviceValue<ClockStamps> before(stream());
  const DeviceValue<ClockStamps> after(stream());
  ASSERT_EQ(stamp_clocks(before.get(), ClockStamps::capacity, queue()), cudaSuccess);
  ASSERT_EQ(spin(duration_ns, report.get(), queue()), cudaSuccess);
  ASSERT_EQ(stamp_clocks(after.get(), ClockStamps::capacity, queue()), cudaSuccess);
  EXPECT_GE(report.read().elapsed_ns, duration_ns);
  EXPECT_GT(before.read().time_ns[0], 0U);
  EXPECT_GE(after.read().time_ns[0] - before.read().time_ns[0], duration_ns - 1000);
  EXPECT_GT(after.read().cycles[0], before.read().cycles[0]);
}

}  // namespace
}  // namespace gpuvet::kernels
