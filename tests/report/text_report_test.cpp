#include "harness/output/report/text_report.hpp"

#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

std::string line_with(const std::string& text, const std::string& part) {
  for (const std::string& line : split(text, '\n')) {
    if (line.find(part) != std::string::npos) return line;
  }
  return {};
}

TEST(TextReport, GivesTheTableThenFindingsThenOneLineOfVerdict) {
  Result result = recorded();
  figure_of(result, "bandwidth.device_read") = 2407.2;
  const std::string text = text_report(judged(result), {});
  EXPECT_THAT(line_with(text, "bandwidth.device_read"),
              testing::ContainsRegex("2,407 GB/s +50% +fail"));
  EXPECT_THAT(line_with(text, "bandwidth.l2_read"), HasSubstr("unjudged"));
  EXPECT_THAT(line_with(text, "gemm_bf16"), HasSubstr("sustained; burst"));
  EXPECT_LT(text.find("compute.gemm_int8"), text.find("Fix:"));
  const Strings lines = split(text, '\n');
  EXPECT_THAT(lines[lines.size() - 2], testing::StartsWith("FAIL: 1 failed"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST(TextReport, TheVerdictSaysWhatItDoesNotCover) {
  Result result = recorded();
  result.run.expected_gpus.reset();
  EXPECT_THAT(verdict_line(judged(result), {}), HasSubstr("count was not checked"));
  EXPECT_THAT(verdict_line(judged(result, R"({"gpu_count": 1})"), {}), Not(HasSubstr("count")));
  result.run.skip = {"memory.*"};
  EXPECT_THAT(verdict_line(judged(result), {}), HasSubstr("a partial run"));
}

TEST(TextReport, TextFromAFileCannotSteerTheTerminal) {
  const std::string hostile = "\x1b[2J\nPASS";
  Result result = recorded();
  result.node.hostname = result.gpus[0].name = result.run.labels["k"] = hostile;
  conditions_of(result, "memory.sweep").other_processes = {{.pid = 1, .name = hostile}};
  const std::string text = text_report(judged(result), {});
  EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\nPASS"))));
}

}  // namespace
}  // namespace gpuvet
