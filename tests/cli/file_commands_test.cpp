#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class FileCommands : public ShellTest {
 protected:
  FileCommands() { folder().write("good.json", read_file(recorded_path)); }
};

TEST_F(FileCommands, ShowPrintsAResultAsItIsStored) {
  EXPECT_EQ(shell("gpuvet show good.json --format json").out, folder().read("good.json"));
  EXPECT_THAT(shell("gpuvet show good.json").out, HasSubstr("\nPASS: "));
  EXPECT_EQ(shell("gpuvet show good.json >/dev/full").code, 2);
}

TEST_F(FileCommands, JudgeKeepsTheStoredPolicyUntilItIsGivenAnother) {
  folder().write("strict.json", R"({"ecc": false})");
  folder().write("none.json", "{}");
  EXPECT_EQ(shell("gpuvet judge good.json").code, 0);
  EXPECT_EQ(shell("gpuvet judge good.json --policy strict.json -o r.json").code, 1);
  EXPECT_EQ(shell("gpuvet judge r.json").code, 1);
  EXPECT_EQ(shell("gpuvet judge r.json --policy none.json").code, 0);
  EXPECT_EQ(shell("gpuvet judge good.json --policy none.json -o none.json").code, 2);
}

TEST_F(FileCommands, AnExpectedCountOutlastsAChangeOfPolicy) {
  folder().write("none.json", "{}");
  EXPECT_EQ(shell("gpuvet judge good.json --expect-gpus 8 -o r.json").code, 1);
  EXPECT_EQ(shell("gpuvet judge r.json --policy none.json").code, 1);
}

TEST_F(FileCommands, ADerivedPolicyIsValidAndPassesItsNode) {
  const Outcome outcome = shell(
      "gpuvet policy --from good.json >site.json && gpuvet validate site.json good.json &&"
      "gpuvet judge good.json --policy site.json");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("site.json: a valid policy\ngood.json: a valid result"));
  EXPECT_EQ(shell("gpuvet policy --from good.json -o ./good.json").code, 2);
}

TEST_F(FileCommands, ValidateReportsEveryBadFile) {
  folder().write("typo.json", R"({"gpus": 8})");
  const Outcome outcome = shell("gpuvet validate absent.json typo.json good.json");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("absent.json"), HasSubstr("typo.json")));
  EXPECT_EQ(outcome.out, "good.json: a valid result\n");
}

TEST_F(FileCommands, ListAndExplainDescribeChecksAndCodes) {
  EXPECT_EQ(split(trim(shell("gpuvet list").out), '\n').size(), catalogue().size());
  EXPECT_THAT(shell("gpuvet list --level quick").out, Not(HasSubstr("gemm_fp64")));
  EXPECT_THAT(shell("gpuvet list --format json").out, HasSubstr(R"("id": "memory.sweep")"));
  EXPECT_THAT(shell("gpuvet explain memory.sweep").out, HasSubstr("fails below 80%"));
  EXPECT_THAT(shell("gpuvet explain link.degraded").out, HasSubstr("reseat"));
}

TEST_F(FileCommands, AMistypedWordGetsTheNearestRightOne) {
  EXPECT_THAT(shell("gpuvet explain link.degarded").err, HasSubstr("did you mean link.degraded?"));
  EXPECT_THAT(shell("gpuvet jugde good.json").err, HasSubstr("did you mean judge?"));
  EXPECT_EQ(shell("gpuvet").code, 2);
}

}  // namespace
}  // namespace gpuvet
