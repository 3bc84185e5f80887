#include <filesystem>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/fleet/fleet.hpp"
#include "harness/model/result/codec.hpp"
#include "tests/compare/made_up.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet::analysis {
namespace {

constexpr const char* to_host = "bandwidth.device_to_host";

/// The quiet H100, with all host copies at that share, and their samples spread that far.
Result with_copies(double share, double spread = 0, const std::string& name = "n") {
  Result result = recorded_h100();
  result.node.hostname = name;
  result.gpus[0].uuid = "GPU-" + name;
  for (const char* copies : {"bandwidth.*_to_*", "bandwidth.both*"})
    result = scaled(result, copies, share);
  for (Record& record : result.checks) {
    if (spread == 0 || !record.parameters.contains("copy_bytes") || record.metrics.empty())
      continue;
    Metric& rate = record.metrics.front();
    rate.samples = {rate.value * (1 - (spread / 2)), rate.value, rate.value * (1 + (spread / 2))};
  }
  return result;
}

Result with_host_memory(Result result, double gb_s) {
  for (const char* id : {to_host, "bandwidth.host_to_device"})
    record_of(result, id).details["host_memory_gb_s"] = gb_s;
  return result;
}

TEST(SlowHost, EachOfItsSignsWarnsAndIsNamed) {
  const Result one_way = scaled(recorded_h100(), to_host, 0.4);
  for (const Result& result :
       {with_copies(0.45, 0.035), with_host_memory(with_copies(0.45), 1.5), one_way}) {
    EXPECT_EQ(judged(result).verdict, Verdict::warn);
    EXPECT_THAT(codes_of(judged(result), to_host), ElementsAre("link.slow_host"));
  }
}

using PinnedRun = ShellTest;

TEST_F(PinnedRun, IsNamedAsTheCauseOfSlowHostMemory) {
  constexpr const char* id = "host.memory_bandwidth";
  Result pinned = on_day(scaled(recorded_h100(), id, 0.08), 2);
  record_of(pinned, id).details["node_0_threads"] = std::int64_t{1};
  folder().write("before.json", to_json_line(recorded_h100()));
  folder().write("after.json", to_json_line(pinned));
  const Outcome outcome = shell("gpuvet compare before.json after.json");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("likely cause: usable CPUs: 1 here, 16 before"));
}

TEST(SlowHost, ALinkThatIsHalvedNarrowOrReplayingStillFails) {
  Result narrow = with_copies(0.25, 0.3);
  for (Record& record : narrow.checks) {
    if (record.conditions && !record.conditions->links.empty())
      record.conditions->links[0].width = 8;
  }
  for (const Result& result :
       {with_host_memory(with_copies(0.5), 10), narrow,
        with_reading(with_copies(0.45, 0.3), Reading::pcie_replays, 50'000)}) {
    EXPECT_EQ(judged(result).verdict, Verdict::fail);
    EXPECT_THAT(codes_of(judged(result), to_host), ElementsAre("link.slow"));
  }
}

TEST(SlowHost, ASitesBoundIsThenNeitherMetNorTheGpusFault) {
  const char* policy = R"({"tolerances": [{"check": "*.device_to_host", "min": 50}]})";
  EXPECT_EQ(judged(with_copies(0.45, 0.3), policy).verdict, Verdict::incomplete);
}

/// What `compare`, `fleet` and --baseline make of a node after a quiet run of it.
std::vector<Verdict> verdicts_on(const Result& later) {
  Pool pool;
  const Result quiet = judged(with_host_memory(with_copies(1), 10));
  const Corpus before = corpus_of({quiet}, pool);
  const Corpus after = corpus_of({judged(later)}, pool);
  std::vector<Result> nodes{judged(later)};
  for (const char* name : {"a", "b", "c"})
    nodes.push_back(judged(with_host_memory(with_copies(1, 0, name), 10)));
  const Corpus fleet = corpus_of(nodes, pool);
  Policy policy = with_defaults();
  LeftOut left_out;
  policy.baseline = new_baseline(before, left_out);
  return {compare(before, after).verdict, survey_fleet(fleet).verdict,
          judge(later, policy, catalogue()).verdict};
}

TEST(SlowHost, AComparisonWarnsOfItAndFailsOnASteadyLoss) {
  using testing::Each;
  EXPECT_THAT(verdicts_on(with_copies(0.45, 0.035)), Each(Verdict::warn));
  EXPECT_THAT(verdicts_on(with_copies(0.72, 0.1)), Each(Verdict::warn));
  EXPECT_THAT(verdicts_on(with_host_memory(with_copies(0.72), 5)), Each(Verdict::warn));
  EXPECT_THAT(verdicts_on(with_host_memory(with_copies(0.72), 10)), Each(Verdict::fail));
  EXPECT_THAT(verdicts_on(with_host_memory(with_copies(0.6), 0)), Each(Verdict::fail));
  EXPECT_THAT(verdicts_on(scaled(with_copies(0.72, 0.1), read, 0.9)), Each(Verdict::fail));
}

TEST(SlowHost, WorseRoundsDoNotExplainASteadyBestOne) {
  Result result = with_copies(0.5);
  for (Record& record : result.checks) {
    if (!record.parameters.contains("copy_bytes") || record.metrics.empty()) continue;
    std::vector<double>& samples = record.metrics.front().samples;
    for (std::size_t i = samples.size() / round_count; i < samples.size(); ++i) samples[i] *= 0.7;
  }
  EXPECT_THAT(verdicts_on(with_host_memory(result, 10)), testing::Each(Verdict::fail));
}

using BusyHostCases = ShellTest;

TEST_F(BusyHostCases, RealRunsOnABusyHostWarnInEveryCommand) {
  const std::string cases = SOURCE_FOLDER "/../shared/cases.tar.gz";
  if (!std::filesystem::exists(cases)) GTEST_SKIP() << cases << " is absent";
  ASSERT_EQ(shell("tar xf '" + cases +
                  R"(' --wildcards '*busy-host*' && sed 's/"vm"/"quiet"/' ')" SOURCE_FOLDER
                  "/results-schema/examples/h100.json' >quiet.json && cp '" SOURCE_FOLDER
                  "/results-schema/examples/h100.json' .")
                .code,
            0);
  for (const char* command : {"judge", "compare h100.json", "compare cases/busy-host-1/result.json",
                              "fleet quiet.json"}) {
    for (const int number : {1, 2, 3}) {
      const Outcome outcome =
          shell(fmt::format("gpuvet {} cases/busy-host-{}/result.json", command, number));
      EXPECT_EQ(outcome.code, 0) << command << outcome.out;
      EXPECT_THAT(outcome.out, AllOf(HasSubstr("link.slow_host"), Not(HasSubstr("reseat"))));
    }
  }
}

}  // namespace
}  // namespace gpuvet::analysis
