#include "harness/model/result/codec.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

using Injection = ShellTest;

TEST_F(Injection, EveryFaultIsCaughtAndLocatedByEveryCheckThatPlantsIt) {
  const Outcome outcome = shell("STAND_IN=sms=4 python3 -B '" SOURCE_FOLDER
                                "/scripts/detection/table.py' . --parts faults --gpuvet gpuvet");
  if (outcome.code == 127) GTEST_SKIP() << "There is no Python.";
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  for (const Descriptor& check : catalogue()) {
    // ClusterCommand plants those.
    if (is_across_nodes(check)) continue;
    for (const std::string& fault : check.injects)
      EXPECT_THAT(outcome.out, HasSubstr("| `" + fault + "` | `" + check.id + "` |"));
  }
}

TEST_F(Injection, ItTouchesOneGpuAndItsResultIsMarkedAndRefusedAsABaseline) {
  const Outcome outcome = run("gpus=2", "--inject memory-bit-flip --only '*.sweep,*.device_read'");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("injected on purpose"));
  EXPECT_EQ(std::ranges::count(result().checks, Status::fail, &Record::status), 1);
  EXPECT_EQ(result().run.injected, "memory-bit-flip");
  for (const char* command : {"baseline r.json -o b.json", "compare r.json r.json",
                              "run --baseline r.json --only '*.sweep'"}) {
    const Outcome refused = shell(std::string("gpuvet ") + command);
    EXPECT_EQ(refused.code, 2) << command;
    EXPECT_THAT(refused.err, HasSubstr("r.json"));
  }
  EXPECT_THAT(folder().names(), ElementsAre("r.json"));
}

TEST_F(Injection, AFaultThatNothingWouldPlantIsRefusedAndOneThatIsMissedIsNoPass) {
  EXPECT_THAT(run("", "--inject slow-sm --level quick").err, HasSubstr("compute.sm_integer"));
  EXPECT_EQ(run("", "--inject gremlins").code, 2);
  // With one SM there is none to be slower than.
  const Outcome missed = run("sms=1", "--inject slow-sm --only '*.sm_fp32'");
  EXPECT_EQ(missed.code, 3);
  EXPECT_THAT(missed.out, HasSubstr("NOT caught"));
}

using EverySm = ShellTest;

TEST_F(EverySm, WrongAnswersNameTheSm) {
  EXPECT_THAT(run("sms=4 corrupt=unit", "--only 'compute.sm_*'").out,
              HasSubstr("SM 0 gives wrong results."));
  EXPECT_EQ(std::ranges::count(result().checks, Status::fail, &Record::status), 6);
}

TEST_F(EverySm, AnSmThatWasNotReachedIsNoPass) {
  EXPECT_EQ(run("sms=4 reachable_sms=3", "--only '*.sm_fp32'").code, 3);
  EXPECT_THAT(codes_of(result(), "compute.sm_fp32"), ElementsAre("sm.unreached"));
  EXPECT_EQ(run("sms=2 all_sms=4 mps=1", "--only '*.sm_fp32'").code, 3);
  EXPECT_THAT(codes_of(result(), "compute.sm_fp32"), ElementsAre("sm.capped"));
  EXPECT_EQ(run("sms=4 mps=1", "--only '*.sm_fp32'").code, 0);
}

using Siblings = ShellTest;

TEST_F(Siblings, AGpuAboveTheFloorThatLagsTheOthersIsNamed) {
  const std::string options = "--only '*.device_read'";
  const Outcome outcome = run("gpus=4 only=2 memory_percent=87", options);
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out,
              HasSubstr("GPU 2 is slower than the other GPUs of that model in this node."));
  EXPECT_EQ(std::ranges::count(result().checks, Status::fail, &Record::status), 1);
  EXPECT_EQ(run("gpus=4 only=2 memory_percent=92", options).code, 0);
  // One that is unusually good makes no other bad, and of two it is not certain which is odd.
  EXPECT_EQ(run("gpus=4 only=2 memory_percent=99", options).code, 0);
  std::ignore = run("gpus=2 only=1 memory_percent=87", options);
  EXPECT_EQ(result().verdict, Verdict::warn);
}

TEST_F(Siblings, MigInstancesAndUnknownModelsAreJudgedAgainstEachOtherAndByTheirData) {
  ASSERT_EQ(run("gpus=4 only=2 memory_percent=87", "--only '*.device_read'").code, 1);
  Result instances = result();
  for (Gpu& gpu : instances.gpus) gpu.mig = true;
  for (const Record& record : judged(instances).checks) {
    if (record.id != "bandwidth.device_read") continue;
    EXPECT_EQ(record.metrics.front().peak, std::nullopt);
    EXPECT_EQ(record.status, record.gpus.at(0) == 2 ? Status::fail : Status::pass);
  }
  std::ignore = run("capability=99 corrupt=one_product", "--only '*.gemm_bf16'");
  EXPECT_THAT(codes_of(result(), "compute.gemm_bf16"), testing::Contains("data.wrong"));
}

using EvidencePack = ShellTest;

TEST_F(EvidencePack, ItHoldsTheCaseAndACommandThatReproducesIt) {
  const std::string fault = "corrupt=triad xid=48 corrected_after=7";
  ASSERT_EQ(run(fault, "--only '*triad,*sweep,health.*'").code, 1);
  const Outcome packed = shell("gpuvet evidence r.json && tar xf r-evidence.tar.gz");
  ASSERT_EQ(packed.code, 0) << packed.err;
  const std::string summary = folder().read("gpuvet-evidence/summary.txt");
  EXPECT_THAT(summary, HasSubstr(result().gpus.at(0).uuid));
  EXPECT_THAT(summary, testing::ContainsRegex("ecc_corrected +0 +7  changed"));
  EXPECT_THAT(summary, testing::ContainsRegex("during the run: .*48"));
  EXPECT_EQ(folder().read("gpuvet-evidence/result.json"), folder().read("r.json"));
  const Outcome again = shell("STAND_IN=corrupt=triad gpuvet-evidence/reproduce.sh");
  EXPECT_EQ(again.code, 1) << again.err;
  EXPECT_THAT(again.out, HasSubstr("device_triad found"));
}

TEST_F(EvidencePack, AGpuThatACheckOfTheNodeFailsIsMarkedAsFailed) {
  folder().write("r.json", to_json_document(judged(with_xid_in_run(recorded(), 48))));
  ASSERT_EQ(shell("gpuvet evidence r.json && tar xf *.tar.gz").code, 0);
  EXPECT_THAT(folder().read("gpuvet-evidence/summary.txt"), HasSubstr("Failed:   health.xid"));
}

TEST_F(EvidencePack, AResultsTextNeverBecomesACommandAndTheResultIsNeverOverwritten) {
  Result hostile = recorded();
  hostile.run.gpu = {"0'; touch pwned; '$(touch pwned)"};
  folder().write("r.json", to_json_document(hostile));
  EXPECT_EQ(shell("gpuvet evidence r.json -o ./r.json").code, 2);
  const Outcome outcome =
      shell("gpuvet evidence r.json && tar xf *.tar.gz && gpuvet-evidence/reproduce.sh");
  EXPECT_THAT(outcome.err, HasSubstr("there is no GPU"));
  EXPECT_FALSE(std::filesystem::exists(folder().path("gpuvet-evidence/pwned")));
}

}  // namespace
}  // namespace gpuvet
