#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class FrontEnd : public ShellTest {
 protected:
  [[nodiscard]] Outcome sweep(const std::string& variables) const {
    return shell(variables + " gpuvet-gtest --gtest_filter=memory.sweep --gtest_output=xml:r.xml");
  }
};

TEST_F(FrontEnd, APassHasItsFiguresInTheXml) {
  EXPECT_EQ(sweep("").code, 0);
  EXPECT_THAT(folder().read("r.xml"), HasSubstr(R"(name="gpu0_rate" value="3,118 GB/s")"));
}

TEST_F(FrontEnd, FailAndIncompleteBothFail) {
  EXPECT_EQ(sweep("STAND_IN=corrupt=fill").code, 1);
  EXPECT_THAT(folder().read("r.xml"), HasSubstr("data.wrong"));
  EXPECT_EQ(sweep("GPUVET_ALLOW_NO_GPU=1 STAND_IN=neighbour=7").code, 1);
  folder().write("site.json", R"({"gpu_count": 8})");
  EXPECT_EQ(sweep("GPUVET_POLICY=site.json").code, 1);
}

TEST_F(FrontEnd, NoGpuFailsUnlessItIsAllowed) {
  EXPECT_EQ(sweep("STAND_IN=gpus=0").code, 1);
  EXPECT_EQ(sweep("STAND_IN=gpus=0 GPUVET_ALLOW_NO_GPU=0").code, 1);
  EXPECT_EQ(sweep("STAND_IN=gpus=0 GPUVET_ALLOW_NO_GPU=1").code, 0);
  EXPECT_THAT(folder().read("r.xml"), HasSubstr("<skipped"));
}

TEST_F(FrontEnd, ACheckThatDoesNotApplyIsSkipped) {
  EXPECT_EQ(shell("STAND_IN=copy_engines=1 gpuvet-gtest --gtest_filter=*.both_ways "
                  "--gtest_output=xml:r.xml")
                .code,
            0);
  EXPECT_THAT(folder().read("r.xml"), HasSubstr("<skipped"));
}

TEST_F(FrontEnd, AFilterThatMatchesNothingIsNoPass) {
  EXPECT_EQ(shell("gpuvet-gtest --gtest_filter=nothing").code, 2);
}

TEST_F(FrontEnd, CtestHasATestForEachCheckLabelledAndLocked) {
  folder().write("CTestTestfile.cmake",
                 "include(\"" BIN_FOLDER "/../harness/check_tests.cmake\")\n");
  const auto ctest = [&](const std::string& variables, const std::string& options) {
    return shell(variables + " '" CTEST "' " + options);
  };
  EXPECT_EQ(ctest("", "--show-only=json-v1 | grep -c RESOURCE_LOCK").out,
            shell("gpuvet list --level standard | grep -vc ' opt-in '").out);
  EXPECT_THAT(ctest("", "-L memory").out, HasSubstr("0 tests failed out of 1"));
  EXPECT_NE(ctest("STAND_IN=gpus=0", "-L memory").code, 0);
  EXPECT_THAT(ctest("STAND_IN=gpus=0 GPUVET_ALLOW_NO_GPU=1", "-L memory").out,
              HasSubstr("Skipped"));
}

}  // namespace
}  // namespace gpuvet
