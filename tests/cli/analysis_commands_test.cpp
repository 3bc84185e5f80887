#include "harness/base/escape.hpp"
#include "tests/compare/made_up.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet::analysis {
namespace {

class AnalysisCommands : public ShellTest {
 protected:
  AnalysisCommands() {
    const Result good = made_up_node("secret1");
    folder().write("a/secret1.json", to_json_document(good));
    folder().write("a/deeper/secret2.json", to_json_document(made_up_node("secret2")));
    folder().write("slow.json", to_json_document(scaled(good, "*.device_read", 0.97)));
  }
};

TEST_F(AnalysisCommands, CompareSetsTheExitCodeAndHasTheAgreedKeys) {
  EXPECT_EQ(shell("gpuvet compare a a").code, 0);
  const Outcome outcome =
      shell("gpuvet compare a/secret1.json slow.json --format json | tr -d ' \n'");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr(R"("verdict":"fail","findings":[{"code":"compare.regression")"),
                    HasSubstr(R"("hostname":"secret1","gpu":"GPU-secret1-0","gpu_index":0,)"
                              R"("check":"bandwidth.device_read","metric":"rate")")));
  EXPECT_EQ(shell("gpuvet compare a slow.json").code, 1);
  folder().write("site.json", R"({"noise": [{"check": "bandwidth.*", "run_percent": 3}]})");
  EXPECT_EQ(shell("gpuvet compare a slow.json --policy site.json").code, 0);
  EXPECT_EQ(shell("gpuvet compare a absent").code, 2);
  EXPECT_THAT(shell("mkdir empty; gpuvet compare a empty").err,
              HasSubstr("empty: holds no results"));
}

TEST_F(AnalysisCommands, AResultIsValidOrInvalidForEveryCommandAlike) {
  const std::string text = folder().read("a/secret1.json");
  const std::vector<std::tuple<const char*, const char*, bool>> changes{
      {R"("index": 0)", R"("index": 0.0)", true},
      {R"("verdict")", "// By hand.\n\"verdict\"", true},
      {R"("index": 0)", R"("index": 0.5)", false},
      {R"("version": 1)", R"("version": true)", false},
      {R"("started": ")", R"("started": "on )", false},
      {R"("verdict")", R"("verdict": "fail", "verdict")", false}};
  for (const auto& [from, to, valid] : changes) {
    ASSERT_THAT(text, HasSubstr(from));
    folder().write("r.json", replaced(text, from, to));
    const Outcome shown = shell("gpuvet show r.json");
    EXPECT_EQ(shown.code != 2, valid) << to;
    for (const std::string command : {"judge", "fleet", "baseline", "compare a/secret1.json"}) {
      const Outcome outcome = shell("gpuvet " + command + " r.json");
      EXPECT_EQ(outcome.code != 2, valid) << command << " with " << to;
      EXPECT_TRUE(valid || outcome.err == shown.err) << outcome.err << shown.err;
    }
  }
}

TEST_F(AnalysisCommands, ABadFileInAFolderIsNamedAndTheRestAreCompared) {
  EXPECT_EQ(shell("touch a/.hidden; gpuvet fleet a >a/report.txt").code, 0);
  const Outcome outcome = shell(
      "head -c 900 slow.json >a/cut.json; mkfifo a/pipe; ln -s .. a/deeper/loop; gpuvet fleet a");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("a/cut.json: not valid JSON"), HasSubstr("a/report.txt"),
                                 HasSubstr("a/pipe"), HasSubstr("2 nodes with 2 GPUs: 2 pass")));
  EXPECT_EQ(shell("gpuvet compare a slow.json").code, 1);
  EXPECT_EQ(shell("gpuvet compare a/secret1.json a").code, 3);
  EXPECT_EQ(shell("gpuvet baseline a -o b.json").code, 3);
  EXPECT_THAT(folder().read("b.json"), HasSubstr("a/cut.json"));
}

TEST_F(AnalysisCommands, TheNewestResultGoesByItsStartAndACopyCountsOnce) {
  Result older = scaled(made_up_node("secret2"), "*", 0.5);
  older.run.started = "2020-01-01T00:00:00.5+00:00";
  folder().write("a/z.json", to_json_document(older));
  const Outcome outcome = shell("cp a/secret1.json a/copy.json; gpuvet fleet a");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("3 results of 2 nodes"));
}

TEST_F(AnalysisCommands, ABaselineGatesJudgeAndOutlastsAChangeOfPolicy) {
  EXPECT_THAT(shell("gpuvet baseline a -o b.json && gpuvet validate b.json").out,
              HasSubstr("a valid baseline"));
  EXPECT_EQ(shell("gpuvet judge a/secret1.json --baseline b.json").code, 0);
  EXPECT_EQ(shell("gpuvet judge slow.json --baseline a/secret1.json").code, 1);
  EXPECT_EQ(shell("gpuvet judge slow.json --baseline b.json -o r.json").code, 1);
  EXPECT_EQ(shell("rm b.json; echo {} >none.json; gpuvet judge r.json --policy none.json").code, 1);
}

TEST_F(AnalysisCommands, NoCommandOverwritesItsInput) {
  const std::string before = folder().read("a/secret1.json");
  for (const std::string command :
       {"show a/secret1.json", "judge a/secret1.json", "merge a/secret1.json", "fleet a",
        "baseline a", "compare a slow.json", "compare slow.json a",
        "judge slow.json --baseline a/secret1.json", "run --baseline a/secret1.json"}) {
    EXPECT_THAT(shell("ln -sf a/secret1.json link; gpuvet " + command + " -o link").err,
                HasSubstr("would overwrite it"))
        << command;
  }
  folder().write("t.csv", "node,rate\nsecret1,5\n");
  for (int again = 0; again < 2; ++again) {
    EXPECT_EQ(shell("gpuvet import t.csv --value rate --better higher --node node -o a").code, 0);
  }
  EXPECT_EQ(shell("ls a | xargs").out, "deeper secret1-2.json secret1.json\n");
  EXPECT_EQ(folder().read("a/secret1.json"), before);
}

TEST_F(AnalysisCommands, RedactionHoldsInEveryFormatAndKeepsThePairing) {
  folder().write("a/secret3.json", "{\"hostname\": secret3");
  const Outcome outcome = shell(R"(for format in text json html junit prometheus csv markdown; do
      for command in 'show slow.json' 'compare a slow.json' 'fleet a slow.json'; do
        gpuvet $command --redact --format $format; done; done; gpuvet baseline a --redact)");
  EXPECT_THAT(outcome.out, HasSubstr("host-"));
  EXPECT_FALSE(contains(outcome.out, "secret"));
  EXPECT_EQ(
      shell("gpuvet show a/secret1.json --redact --format json -o x.json;"
            "gpuvet show slow.json --redact --format json -o y.json; gpuvet compare x.json y.json")
          .code,
      1);
}

TEST_F(AnalysisCommands, ImportedFiguresNeverPassAsOurs) {
  folder().write("t.csv", "gpu,bandwidth.device_read\nGPU-secret1-0,4630\n");
  EXPECT_EQ(
      shell("gpuvet import t.csv --value bandwidth.device_read --better higher --gpu gpu -o i &&"
            "gpuvet validate i/*")
          .code,
      0);
  EXPECT_EQ(shell("gpuvet judge i/*").code, 3);
  EXPECT_EQ(shell("gpuvet compare i slow.json").code, 3);
  EXPECT_EQ(shell("gpuvet baseline i").code, 2);
  EXPECT_THAT(shell("gpuvet import t.csv").err, HasSubstr("--value"));
  EXPECT_EQ(shell("gpuvet import t.csv --value gpu").code, 2);
}

/// Published measurements of real clusters, which are not part of the project.
class FieldFleets : public ShellTest {
 protected:
  static constexpr const char* data = SOURCE_FOLDER "/../shared/field-data";

  void SetUp() override {
    if (!std::filesystem::exists(data)) GTEST_SKIP() << data << " is absent";
  }

  /// Each finding as "node uuid code".
  [[nodiscard]] std::string findings(const std::string& file, const std::string& options) const {
    return shell(fmt::format("gpuvet import '{}/fleet/{}.csv' --node node {} -o i &&"
                             "gpuvet fleet i --format csv | tail -n +2 | grep -v ,pass, | cut -d, "
                             "-f1,3,5 | xargs",
                             data, file, options))
        .out;
  }
};

constexpr const char* timed_gpus = "--gpu gpu --value perf --better lower";

TEST_F(FieldFleets, SgemmHasOneGpuFarBehind) {
  const Strings found = words(findings("v100-sgemm", timed_gpus));
  EXPECT_EQ(found.at(0), "g077,g077,fleet.slow_gpu");
  EXPECT_LE(found.size(), 10);
}

TEST_F(FieldFleets, PagerankHasNone) {
  EXPECT_EQ(findings("v100-pagerank", timed_gpus), "\n");
  EXPECT_THAT(shell("gpuvet fleet i").out, HasSubstr("PASS: 43 nodes with 172 GPUs"));
}

TEST_F(FieldFleets, ResnetHasFiveSlowNodes) {
  EXPECT_THAT(words(findings("frontera-resnet", timed_gpus)),
              ElementsAre("n062,,fleet.slow_node", "n022,,fleet.slow_node", "n031,,fleet.slow_node",
                          "n069,,fleet.slow_node", "n051,,fleet.slow_node"));
}

TEST_F(FieldFleets, MixbenchHasEightNodesWithoutEcc) {
  EXPECT_THAT(
      words(findings(
          "v100-mixbench-32-nodes",
          "--value value --better higher --where metric=sp_gb_s_iters0 --setting gpus_ecc_off")),
      AllOf(testing::SizeIs(8), testing::Each(HasSubstr("fleet.drift"))));
}

TEST_F(FieldFleets, StreamTellsTwoCloudsApartButNotTwoOfOne) {
  EXPECT_EQ(
      shell(fmt::format(
                "for c in google-gke google-gce azure-aks; do gpuvet import "
                "'{}/fleet/v100-stream-three-clusters.csv' --value triad_gib_s --better higher "
                "--node cluster --where cluster=$c -o $c; gpuvet compare google-gke $c >&2; "
                "echo $?; done",
                data))
          .out,
      "0\n0\n1\n");
}

TEST_F(FieldFleets, NvbandwidthIsReadWithAndWithoutJunkAroundIt) {
  EXPECT_EQ(shell(fmt::format("gpuvet import '{}'/nvbandwidth/* -o i", data)).code, 0);
  for (const char* name : {"i/verbose-565.json", "i/verbose-565-with-errors.json"}) {
    EXPECT_EQ(result(name).checks.size(), 15);
    EXPECT_EQ(result(name).checks.at(0).metrics.at(0).value, 12.3964);
  }
  EXPECT_EQ(result("i/superbench-sample.json").checks.back().metrics.at(0).value, 772.58);
}

}  // namespace
}  // namespace gpuvet::analysis
