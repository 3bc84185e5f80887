#include "harness/model/result/codec.hpp"
#include "harness/output/report/summary_line.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class Monitoring : public ShellTest {
 protected:
  /// A made-up result for each verdict, under its name.
  void SetUp() override {
    Result result = recorded();
    folder().write("pass", to_json_document(result));
    conditions_of(result, "memory.sweep").clock_events["software_thermal"] = 1000;
    folder().write("warn", to_json_document(result));
    record_of(result, "compute.gemm_bf16").stop = interrupted();
    folder().write("incomplete", to_json_document(result));
    record_of(result, "bandwidth.device_read").verification = {.bytes = 8, .wrong = 1};
    folder().write("fail", to_json_document(result));
  }
};

TEST_F(Monitoring, EachMonitorGetsItsOwnExitCodesAndOneShortLine) {
  const Strings calls{"pass", "warn", "incomplete", "fail", "absent", "pass --frobnicate"};
  for (const auto& [monitor, codes] : std::map<std::string, std::vector<int>>{
           {"nagios", {0, 1, 3, 2, 3, 3}}, {"node-problem-detector", {0, 0, 2, 1, 2, 2}}}) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Outcome outcome = shell("gpuvet judge " + calls[i] + " --exit-codes " + monitor);
      EXPECT_EQ(outcome.code, codes[i]) << monitor << " " << calls[i];
      EXPECT_THAT(outcome.out, testing::MatchesRegex("[A-Z]+: [^\n]{10,}\n"));
      EXPECT_LE(outcome.out.size(), 81);
    }
  }
  EXPECT_EQ(shell("gpuvet judge absent --exit-codes=nagios").code, 3);
  EXPECT_EQ(shell("gpuvet judge fail --exit-codes gpuvet").code, 1);
  EXPECT_THAT(shell("gpuvet judge fail --exit-codes nagios --format json").out,
              testing::StartsWith("{"));
  EXPECT_THAT(shell("gpuvet judge fail --format line").out,
              testing::StartsWith("FAIL: data.wrong on GPU 0 (+2): bandwidth.device_read found"));
}

TEST(SummaryLine, StaysOneLineOfWholeCharacters) {
  EXPECT_THAT(as_summary_line("a|b\nc"), testing::MatchesRegex("a/b[^\n]+c"));
  EXPECT_EQ(as_summary_line(std::string(80, 'x')), std::string(80, 'x'));
  EXPECT_EQ(as_summary_line(std::string(76, 'x') + "\u00e9 and more"),
            std::string(76, 'x') + "...");
}

TEST_F(Monitoring, TheTextfileIsReplacedByRenameAndNeverTakesAnInputsPlace) {
  const Outcome outcome = shell(
      "echo old >g.prom && ln g.prom reader && gpuvet judge fail --textfile g.prom --format line");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(folder().read("reader"), "old\n");
  EXPECT_THAT(folder().read("g.prom"), testing::ContainsRegex("gpuvet_verdict.*\"fail\".* 1\n"));
  EXPECT_THAT(folder().names(), Not(testing::Contains(HasSubstr(".part"))));
  for (const char* options : {"--textfile ./fail", "-o new --textfile new", "--textfile no/g.prom"})
    EXPECT_EQ(shell(std::string("gpuvet judge fail ") + options).code, 2) << options;
}

TEST_F(Monitoring, AFleetIsIncompleteWithoutANodeThatIsExpected) {
  for (const char* name : {"a.example.org", "b"}) {
    Result result = recorded();
    result.node.hostname = name;
    folder().write(std::string("results/") + name, to_json_document(result));
  }
  folder().write("nodes",
                 "\xEF\xBB\xBF"
                 "a\r\nb\r\n\r\n");
  EXPECT_EQ(shell("gpuvet fleet results --expect-nodes nodes").code, 0);
  folder().write("nodes", "a,b c\n");
  const Outcome outcome = shell("gpuvet fleet results --expect-nodes nodes");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("fleet.no_result, on c"));
  EXPECT_THAT(shell("gpuvet fleet results --expect-nodes /dev/null").err,
              HasSubstr("names no node"));
}

}  // namespace
}  // namespace gpuvet
