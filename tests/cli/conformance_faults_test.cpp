#include "tests/support/causes.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// Math, the compiler, result bits and each SM's instructions, on the stand-in driver.
namespace gpuvet {
namespace {

class WrongResults : public ShellTest {
 protected:
  [[nodiscard]] Record record(const std::string& id) const {
    Result stored = result();
    return record_of(stored, id);
  }
};

TEST_F(WrongResults, AFunctionBeyondItsBoundIsNamedWithItsInput) {
  const Outcome outcome = run("break=math", "--only 'conformance.math*'");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(causes_in(result()), testing::Each("conformance.inexact"));
  EXPECT_THAT(outcome.out, HasSubstr("sinf("));
  EXPECT_THAT(outcome.out, HasSubstr("off by 7 of 2 ULP"));
}

TEST_F(WrongResults, WhatOnlyTheDriversCompilerGetsWrongIsPutDownToIt) {
  EXPECT_EQ(run("break=math_jit", "--only 'conformance.math*'").code, 1);
  EXPECT_THAT(causes_in(result()), ElementsAre("conformance.miscompiled"));
  EXPECT_EQ(record("conformance.math").status, Status::pass);
  EXPECT_EQ(detail_of<std::string>(record("conformance.math_jit"), "differ_from_built"), "sinf");
}

TEST_F(WrongResults, PtxThatIsNewerThanTheDriverIsASkip) {
  EXPECT_EQ(run("ptx=too_new", "--only '*.math*,*.numerics_math'").code, 0);
  EXPECT_EQ(record("conformance.math_jit").status, Status::skip);
  EXPECT_EQ(record("conformance.math").status, Status::pass);
  EXPECT_TRUE(record("conformance.numerics_math").digests.contains("sinf"));
}

TEST_F(WrongResults, ASlowGpuTriesASeededShareAndSaysWhich) {
  EXPECT_THAT(run("", "--only conformance.math").out, HasSubstr("every float"));
  const Outcome slow = run("math_g_s=2", "--only conformance.math --seed 77");
  EXPECT_EQ(slow.code, 0);
  EXPECT_THAT(slow.out, HasSubstr("% of the floats"));
  EXPECT_EQ(detail_of<std::int64_t>(record("conformance.math"), "seed"), 77);
}

TEST_F(WrongResults, AMiscompiledProgramIsKeptAndItsSeedFindsItAgain) {
  EXPECT_THAT(run("break=compiler", "--only conformance.compiler").out,
              HasSubstr("the program of seed 5, optimised, thread 3, r1"));
  EXPECT_THAT(causes_in(result()), ElementsAre("conformance.miscompiled"));
  EXPECT_THAT(detail_of<std::string>(record("conformance.compiler"), "program"),
              HasSubstr(".entry program_5("));
  const std::string again =
      "--fuzz-compiler --only conformance.compiler_long --duration 1 --seed 1605";
  EXPECT_EQ(run("break=compiler", again).code, 1);
  EXPECT_EQ(detail_of<std::int64_t>(record("conformance.compiler_long"), "failing_seed"), 1605);
  EXPECT_EQ(run("", again).code, 0);
  EXPECT_GE(metric_value(record("conformance.compiler_long"), "programs"), 32);
}

TEST_F(WrongResults, ARecordThatVerifiedNothingIsNoPass) {
  for (const char* id : {"conformance.math", "conformance.compiler"}) {
    Result hollow = recorded();
    record_of(hollow, id).verification = Verification{};
    EXPECT_EQ(judged(hollow).verdict, Verdict::incomplete) << id;
  }
}

TEST_F(WrongResults, BitsThatChangeWithinTheirBoundsShowAgainstABaseline) {
  const std::string only = "--only conformance.numerics_math";
  ASSERT_EQ(shell("gpuvet run -o before.json " + only).code, 0);
  EXPECT_EQ(run("", only + " --baseline before.json").code, 0);
  EXPECT_EQ(result().verdict, Verdict::pass);
  EXPECT_EQ(run("bits=1", only + " --baseline before.json").code, 0);
  EXPECT_THAT(causes_in(result()), ElementsAre("bits.changed"));
  folder().write("site.json", R"({"equal_bits": true})");
  EXPECT_EQ(run("bits=1", only + " --baseline before.json --policy site.json").code, 1);
}

TEST_F(WrongResults, TheSmThatDisagreesOnAnInstructionIsNamed) {
  const std::string only = "--only '*.sm_arithmetic,*.sm_data_movement,*.sm_mma,*.sm_wgmma'";
  EXPECT_THAT(run("sms=4 wrong_sm=2", only).out, HasSubstr("SM 2 gives wrong results."));
  EXPECT_EQ(std::ranges::count(result().checks, Status::fail, &Record::status), 4);
  const auto seed = detail_of<std::int64_t>(record("compute.sm_mma"), "seed");
  EXPECT_EQ(run("sms=4", only).code, 0);
  EXPECT_NE(detail_of<std::int64_t>(record("compute.sm_mma"), "seed"), seed);
  EXPECT_EQ(run("sms=4 reachable_sms=3", only).code, 3);
}

TEST_F(WrongResults, WgmmaIsHoppersAlone) {
  for (const char* capability : {"100", "120"}) {
    std::ignore =
        run(std::string("sms=4 capability=") + capability, "--only '*.sm_mma,*.sm_wgmma'");
    EXPECT_EQ(record("compute.sm_wgmma").status, Status::skip) << capability;
    EXPECT_EQ(record("compute.sm_mma").status, Status::pass) << capability;
  }
}

using DriverCalls = ShellTest;

TEST_F(DriverCalls, AreTimedInRoundsBesideACpuReferenceAndASlowerDriverFails) {
  const std::string only = "--only concurrency.graph_launch";
  ASSERT_EQ(shell("gpuvet run -o before.json " + only).code, 0);
  Result before = result("before.json");
  const Record& launch = record_of(before, "concurrency.graph_launch");
  EXPECT_EQ(launch.metrics.at(0).samples.size(), 5);
  EXPECT_EQ(launch.metrics.at(0).value, std::ranges::min(launch.metrics.at(0).samples));
  EXPECT_GT(detail_of<std::int64_t>(launch, cpu_reference_detail), 0);
  EXPECT_EQ(run("call_percent=130", only + " --baseline before.json").code, 1);
  EXPECT_EQ(shell("gpuvet compare before.json r.json").code, 1);
}

TEST_F(DriverCalls, PageableCopiesAreNotSteadiedWhileTheCpusAreCrowded) {
  ASSERT_EQ(shell("for i in $(seq $(($(getconf _NPROCESSORS_ONLN) + 1))); do "
                  "timeout 60 nice sh -c 'while :; do :; done' & done\n"
                  "gpuvet run -o r.json --only '*.host_to_device_pageable'; kill $(jobs -p)")
                .code,
            0);
  Result crowded = result();
  EXPECT_EQ(record_of(crowded, "bandwidth.host_to_device_pageable").details.at(steadied_detail),
            decltype(Record::details)::mapped_type{false});
}

}  // namespace
}  // namespace gpuvet
