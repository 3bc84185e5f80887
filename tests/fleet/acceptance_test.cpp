#include "harness/base/json/json.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/export/formats.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// `gpuvet accept`, on made-up changes of a real result. tests/zoo/story_test.cpp has a delivery.
namespace gpuvet {
namespace {

class Accept : public ShellTest {
 protected:
  void store(const Result& result, int day) const {
    folder().write(fmt::format("results/{}.json", day), to_json_line(on_day(result, day)));
  }

  [[nodiscard]] Json report(int code, const std::string& options = {}) const {
    const Outcome outcome = shell("gpuvet accept results --format json " + options);
    EXPECT_EQ(outcome.code, code) << outcome.err << outcome.out.substr(0, 2000);
    return Json::parse(outcome.out);
  }

  [[nodiscard]] std::string decision(int code, const std::string& options = {}) const {
    return report(code, options)["nodes"].at(0)["decision"];
  }
};

TEST_F(Accept, OneHealthyNodeIsAcceptedAndTheReportSaysWhatWasLeftOut) {
  store(recorded(), 1);
  const Json json = report(0);
  EXPECT_EQ(json["nodes"].at(0)["decision"], "accepted");
  const std::string left_out = json["not_tested"].dump();
  for (const char* text : {"stress.tensor", "cluster.rails", "comparison with other nodes"})
    EXPECT_THAT(left_out, HasSubstr(text));
  EXPECT_THAT(left_out, Not(HasSubstr("memory.sweep")));
  EXPECT_THAT(json["tested"].dump(), HasSubstr("memory.sweep"));
}

TEST_F(Accept, APartialOrShallowerRunAcceptsNothing) {
  store(narrowed(recorded(), {"memory.*"}), 1);
  EXPECT_EQ(decision(3), "untested");
  store(recorded(), 1);
  EXPECT_EQ(decision(3, "--level burn-in"), "untested");
  ASSERT_EQ(shell("rm results/*; gpuvet doctor -o results/doctor.json").code, 0);
  EXPECT_EQ(decision(3, "--level quick"), "untested");
}

TEST_F(Accept, AReplacedGpuNeedsACompleteRunOfItsOwn) {
  Result pair = recorded();
  store(with_wrong_data(pair, "memory.sweep"), 1);
  EXPECT_EQ(decision(1), "rejected");
  pair.gpus.front().uuid = "GPU-00000001-0000-4000-8000-000000000000";
  store(narrowed(pair, {"memory.*"}), 2);
  EXPECT_EQ(decision(3), "untested");
}

TEST_F(Accept, AFailureStandsWithItsFileUntilThatCheckPasses) {
  store(with_wrong_data(recorded(), "memory.sweep"), 1);
  store(narrowed(recorded(), {"bandwidth.device_read"}), 2);
  const Json defect = report(1)["nodes"].at(0)["defects"].at(0);
  EXPECT_EQ(defect["file"], "results/1.json");
  EXPECT_EQ(defect["parts"].at(0)["uuid"], recorded().gpus.front().uuid);
  store(narrowed(recorded(), {"memory.*"}), 3);
  EXPECT_EQ(decision(0), "accepted");
}

TEST_F(Accept, ABrokenFileOrAnInjectedRunGivesNoPass) {
  store(recorded(), 1);
  folder().write("results/cut.json", "{");
  EXPECT_EQ(report(3)["findings"].at(0)["code"], "input.unreadable");
  Result injected = recorded();
  injected.run.injected = "hang";
  ASSERT_EQ(shell("rm results/*").code, 0);
  store(injected, 1);
  EXPECT_EQ(decision(3), "untested");
}

TEST_F(Accept, AnInjectedFaultRejectsNothingAndClearsNothing) {
  Result injected = with_wrong_data(recorded(), "memory.sweep");
  injected.run.injected = "memory-bit-flip";
  store(injected, 2);
  for (const char* format : exports::formats) {
    const Outcome outcome = shell(std::string("gpuvet accept results --format ") + format);
    EXPECT_EQ(outcome.code, 3) << format << outcome.err;
    EXPECT_THAT(outcome.out, Not(HasSubstr("data.wrong"))) << format;
  }
  store(recorded(), 1);
  EXPECT_EQ(report(3)["findings"].at(0)["code"], "input.injected");
  store(recorded(), 3);
  EXPECT_EQ(decision(0), "accepted");
  ASSERT_EQ(shell("rm results/3.json").code, 0);
  store(with_wrong_data(recorded(), "memory.sweep"), 1);
  EXPECT_EQ(report(1)["nodes"].at(0)["defects"].at(0)["file"], "results/1.json");
}

TEST_F(Accept, TheExpectedNodesMayBeAHostList) {
  Result first = recorded();
  first.node.hostname = "gpu01";
  store(first, 1);
  folder().write("nodes", "# rack 7\ngpu[01-02,09]\n");
  const Json json = report(3, "--expect-nodes nodes");
  Strings decisions;
  for (const Json& node : json["nodes"])
    decisions.push_back(join({node["hostname"], node["decision"]}, " "));
  EXPECT_THAT(decisions, ElementsAre("gpu01 accepted", "gpu02 untested", "gpu09 untested"));
}

TEST_F(Accept, TheOrderIsShownBesideWhatWasFound) {
  store(recorded(), 1);
  folder().write("order.json", R"({"gpu_count": 8, "gpu_model": "*H200*",
                                   "driver": {"min": "590"}, "expect": {"power_limit_w": 700}})");
  const Json json = report(1, "--policy order.json");
  Strings lines;
  for (const Json& line : json["order"])
    lines.push_back(join({line["key"], line["ordered"], line["match"]}, ", "));
  EXPECT_THAT(lines,
              ElementsAre("gpu_count, 8, different", "gpu_model, *H200*, as_ordered",
                          "driver, 590 to any, different", "power_limit_w, 700 W, as_ordered"));
  EXPECT_EQ(json["order"].at(0)["found"], "1");
}

TEST_F(Accept, NamesStayTextAndEveryFormatHasTheVerdict) {
  Result result = with_wrong_data(recorded(), "memory.sweep");
  result.node.hostname = "=<i>n,1";
  store(result, 1);
  std::map<std::string, std::string> reports;
  for (const char* format : {"text", "html", "markdown", "junit", "csv", "prometheus"}) {
    const Outcome outcome =
        shell(fmt::format("gpuvet accept results --label 'order=<i>7' --format {}", format));
    EXPECT_EQ(outcome.code, 1) << format << outcome.err;
    reports[format] = outcome.out;
  }
  EXPECT_THAT(reports["text"], HasSubstr("0 accepted, 1 rejected, 0 untested"));
  EXPECT_THAT(reports["html"], AllOf(HasSubstr("order: &lt;i&gt;7"), Not(HasSubstr("<i>n"))));
  EXPECT_THAT(reports["csv"], HasSubstr("\"'=<i>n,1\",rejected,gpu,GPU 0,NVIDIA H200,"));
  EXPECT_THAT(reports["junit"], HasSubstr("<failure"));
  EXPECT_THAT(reports["prometheus"], HasSubstr(R"(decision="rejected"} 1)"));
}

}  // namespace
}  // namespace gpuvet
