#include "harness/model/result/series.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class BurnIn : public ShellTest {
 protected:
  [[nodiscard]] Outcome burn(const std::string& stand_in, const std::string& check) const {
    return run(stand_in, "--level burn-in --duration 1 --only 'stress." + check + "'");
  }
};

TEST_F(BurnIn, ASoundNodePassesWithItsTimeDividedAndItsReadingsKept) {
  const Outcome outcome = run("gpus=2", "--level burn-in --duration 2s --only 'stress.*'");
  EXPECT_EQ(outcome.code, 0) << outcome.out;
  double seconds = 0;
  for (const Record& record : result().checks) seconds += duration_of(record);
  EXPECT_NEAR(seconds, 2 * 2, 0.01);
  Result sound = result();
  const TimeSeries& series = record_of(sound, "stress.tensor").series;
  EXPECT_EQ(reading_at(series, "power_w", 0), 650);
  EXPECT_EQ(reading_at(series, "temperature_c", 0), 40);
  EXPECT_GT(reading_at(series, "sm_clock_mhz", 0), 0);
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex(
                  "stress.tensor, GPU 1: [0-9.]+ TFLOP/s, 650 W, 40 C, 0 wrong; 0:0. left"));
  EXPECT_THAT(shell("gpuvet show r.json --format html").out, HasSubstr("<polyline"));
}

TEST_F(BurnIn, EveryCheckFailsOnOneFlippedBitAndGivesItsTime) {
  for (const auto& [check, work] :
       std::map<std::string, std::string>{{"tensor", "one_product"},
                                          {"tensor_tf32", "one_product"},
                                          {"power_steps", "product"},
                                          {"memory_load", "copy"},
                                          {"moving_inversion", "invert"},
                                          {"retention", "fill"}}) {
    EXPECT_EQ(burn("corrupt=" + work, check).code, 1) << check;
    EXPECT_THAT(codes_of(result(), "stress." + check), ElementsAre("data.wrong"));
  }
  EXPECT_THAT(burn("corrupt=one_product", "tensor").out,
              testing::ContainsRegex("repeat 4, row 18, column 0, [0-9.]+ s into the check"));
}

TEST_F(BurnIn, ASlowGpuFailsItsFloor) {
  EXPECT_EQ(burn("slow=product", "tensor").code, 1);
  EXPECT_EQ(burn("memory_percent=60", "m*").code, 1);
  EXPECT_EQ(std::ranges::count(result().checks, Status::fail, &Record::status), 2);
}

TEST_F(BurnIn, WhatTheHardwareCountsDuringItIsJudgedEvenUnderOnly) {
  EXPECT_EQ(burn("uncorrected_after=1", "tensor").code, 1);
  EXPECT_THAT(codes_of(result(), "health.ecc"), Not(IsEmpty()));
  EXPECT_EQ(burn("xid=79", "tensor").code, 1);
  EXPECT_THAT(codes_of(result(), "health.xid"), Not(IsEmpty()));
}

TEST_F(BurnIn, ABrakeOrAHardwareSlowdownFailsAndTheDriversHeatLimitWarns) {
  for (const auto& [events, status] : std::map<std::string, Status>{{"0x80", Status::fail},
                                                                    {"0x08", Status::fail},
                                                                    {"0x20", Status::warn},
                                                                    {"0x04", Status::pass}}) {
    std::ignore = burn("clock_events=" + events, "tensor");
    EXPECT_EQ(result().checks.back().status, status) << events;
  }
}

TEST_F(BurnIn, SagWarnsAndThenFailsButOneSlowMomentDoesNot) {
  ASSERT_EQ(burn("", "tensor").code, 0);
  const auto judged_with = [&](std::size_t slow_points, double rate) {
    Result made_up = result();
    TimeSeries& series = made_up.checks.back().series = {};
    for (std::size_t point = 1; point <= 200; ++point) {
      series["seconds"].push_back(static_cast<double>(point));
      series["rate"].push_back(point > 100 && point <= 100 + slow_points ? rate : 100);
    }
    return judged(made_up).checks.back();
  };
  EXPECT_EQ(judged_with(100, 95).status, Status::pass);
  EXPECT_EQ(judged_with(1, 50).status, Status::pass);
  EXPECT_EQ(judged_with(100, 85).status, Status::warn);
  const Record deep = judged_with(20, 70);
  EXPECT_EQ(deep.status, Status::fail);
  EXPECT_EQ(deep.findings.at(0).code, "stress.sag");
  EXPECT_THAT(deep.findings.at(0).evidence.at(1), HasSubstr("from 100 to 120 s"));
}

TEST_F(BurnIn, AnInterruptedOrKilledRunKeepsTheWrongDataThatItHadSeen) {
  for (const char* signal : {"INT", "KILL"}) {
    const Outcome outcome = shell(std::string("signal=") + signal + R"sh(
      rm -f log r.json
      STAND_IN=corrupt=one_product gpuvet run -o r.json --level burn-in --duration 1h \
        --only stress.tensor >log 2>&1 &
      for _ in $(seq 1000); do grep -qs '1 wrong; 1:00:00 left\|1 wrong; 59:' log && break; sleep 0.02; done
      kill -$signal $!
      wait $!
      gpuvet judge r.json* -o kept.json)sh");
    EXPECT_EQ(outcome.code, 1) << signal;
    EXPECT_THAT(codes_of(result("kept.json"), "stress.tensor"),
                ElementsAre("data.wrong", "run.interrupted"));
  }
}

TEST_F(BurnIn, AWrongDurationIsRefused) {
  for (const char* options :
       {"--duration 60", "--level burn-in --duration 0", "--level burn-in --duration 1.5h",
        "--level burn-in --duration 9999999h"}) {
    const Outcome outcome = run("", options);
    EXPECT_EQ(outcome.code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr("--duration"));
  }
}

}  // namespace
}  // namespace gpuvet
