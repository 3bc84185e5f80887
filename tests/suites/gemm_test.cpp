#include "suites/compute/peaks.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

using kernels::NumberFormat;
constexpr const char* gemm_id = "compute.gemm_bf16";

Result running_at(double mhz, double share_at_that_clock) {
  Result result = recorded();
  figure_of(result, gemm_id, "held_clock") = mhz;
  figure_of(result, gemm_id, "sustained") = figure_of(result, gemm_id, "sustained_at_held_clock") =
      share_at_that_clock * 132 * 4096 * mhz / 1e6;
  return result;
}

std::optional<Limit> limit_of(const char* name, const char* capability, int sms, int mhz,
                              NumberFormat format) {
  const Result result{.gpus = {{.name = name,
                                .compute_capability = capability,
                                .sm_count = sms,
                                .rated_sm_clock_mhz = mhz}}};
  return compute::gemm_limit(evidence_for(result, {.gpus = {0}}, {}), format);
}

double peak_of(const auto&... gpu) {
  return limit_of(gpu...).value_or(Limit{}).peak;
}

TEST(Gemm, PeaksAgreeWithTheDatasheets) {
  EXPECT_NEAR(peak_of("NVIDIA H100 80GB HBM3", "9.0", 132, 1830, NumberFormat::bf16), 989, 1);
  EXPECT_NEAR(peak_of("NVIDIA H100 80GB HBM3", "9.0", 132, 1980, NumberFormat::fp64), 67, 0.2);
  EXPECT_NEAR(peak_of("NVIDIA A100-SXM4-80GB", "8.0", 108, 1410, NumberFormat::tf32), 156, 1);
  EXPECT_NEAR(peak_of("NVIDIA L4", "8.9", 58, 2040, NumberFormat::fp8), 242, 1);
  EXPECT_NEAR(peak_of("NVIDIA L40S", "8.9", 142, 2520, NumberFormat::fp16), 366, 5);
  EXPECT_NEAR(peak_of("NVIDIA GeForce RTX 3090", "8.6", 82, 1695, NumberFormat::bf16), 71, 1);
  EXPECT_NEAR(peak_of("Tesla T4", "7.5", 40, 1590, NumberFormat::int8), 130, 1);
  EXPECT_NEAR(peak_of("NVIDIA H20", "9.0", 78, 1850, NumberFormat::bf16), 148, 1);
  EXPECT_NEAR(peak_of("NVIDIA B200", "10.0", 148, 1856, NumberFormat::bf16), 2250, 1);
  EXPECT_NEAR(peak_of("NVIDIA B200", "10.0", 148, 1856, NumberFormat::fp4), 9000, 2);
  EXPECT_NEAR(peak_of("NVIDIA B300 SXM6 AC", "10.3", 148, 1856, NumberFormat::fp4), 13500, 2);
}

TEST(Gemm, AGpuWithNoKnownPeakGetsNone) {
  EXPECT_EQ(peak_of("NVIDIA H20", "9.0", 78, 1980, NumberFormat::fp64), 0);
  EXPECT_EQ(peak_of("NVIDIA H800", "9.0", 132, 1980, NumberFormat::fp64), 0);
  EXPECT_EQ(peak_of("NVIDIA GeForce GTX 1660 Ti", "7.5", 24, 1770, NumberFormat::fp16), 0);
  EXPECT_EQ(peak_of("NVIDIA T1000 8GB", "7.5", 14, 1395, NumberFormat::fp16), 0);
  EXPECT_EQ(peak_of("A later GPU", "14.0", 200, 2000, NumberFormat::bf16), 0);
}

TEST(Gemm, ACardStuckAtALowClockFailsAndIsCalledThrottled) {
  Result result = running_at(1000, 0.92);
  conditions_of(result, gemm_id).clock_events.clear();
  result = judged(result);
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_THAT(codes_of(result, gemm_id), ElementsAre("clock.held_low"));
  EXPECT_EQ(record_of(result, gemm_id).findings.at(0).evidence.back(),
            "92% of the peak at the measured clock of 1,000 MHz");
}

TEST(Gemm, APowerLimitIsNamedAsLoweredOrAsReached) {
  Result result = running_at(900, 0.92);
  EXPECT_THAT(codes_of(judged(result), gemm_id), ElementsAre("clock.power_capped"));
  result.gpus[0].power_limit_w = 300;
  EXPECT_THAT(codes_of(judged(result), gemm_id), ElementsAre("clock.power_limit_lowered"));
}

TEST(Gemm, ACardThatIsSlowAtFullClockIsCalledBroken) {
  EXPECT_THAT(codes_of(judged(running_at(1980, 0.4)), gemm_id),
              ElementsAre("compute.slow_at_clock"));
}

TEST(Gemm, AnUnconfirmedPeakOnlyWarns) {
  Result result = recorded();
  figure_of(result, "compute.gemm_tf32", "sustained") = 5;
  const auto status = [&] {
    Result outcome = judged(result);
    return record_of(outcome, "compute.gemm_tf32").status;
  };
  EXPECT_EQ(status(), Status::fail);
  result.gpus[0].name = "NVIDIA GeForce of no known model";
  result.gpus[0].pci_device_id.clear();
  EXPECT_EQ(status(), Status::warn);
}

}  // namespace
}  // namespace gpuvet
