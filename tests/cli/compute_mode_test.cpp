#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

constexpr const char* enforcement = "compute_mode.enforcement";
constexpr const char* cycle = "--change-compute-mode --only compute_mode.cycle";

class ComputeMode : public ShellTest {
 protected:
  [[nodiscard]] Strings codes(const std::string& stand_in, const std::string& options = {}) const {
    std::ignore = run(stand_in, "--only 'compute_mode.*' " + options);
    return codes_of(result(), enforcement);
  }

  /// Runs `commands` while an exclusive GPU is PROHIBITED, and then gives its mode.
  [[nodiscard]] std::string mode_after(const std::string& commands) const {
    state().write("mode", "3");
    return shell(std::string("rm -f $STAND_IN_STATE/hanging\nSTAND_IN=hang=prohibited gpuvet run "
                             "-o r.json ") +
                 cycle + R"sh( >log 2>&1 &
      run=$!
      for _ in $(seq 500); do [[ -s $STAND_IN_STATE/hanging ]] && break; sleep 0.02; done
      cat $STAND_IN_STATE/mode
      )sh" + commands +
                 "\ncat $STAND_IN_STATE/mode")
        .out;
  }
};

TEST_F(ComputeMode, EachModePassesWhenItIsEnforcedAndFailsWhenItIsNot) {
  EXPECT_THAT(codes(""), IsEmpty());
  for (const std::string mode : {"compute_mode=2", "compute_mode=3"}) {
    EXPECT_THAT(codes(mode), IsEmpty());
    EXPECT_THAT(codes(mode + " ignore=mode"), ElementsAre("mode.not_enforced"));
  }
  EXPECT_THAT(codes("compute_mode=3 mps=1"), IsEmpty());
  EXPECT_THAT(codes("context=2"), ElementsAre("gpu.unavailable"));
  EXPECT_THAT(state().names(), Not(testing::Contains("modes_set")));
}

TEST_F(ComputeMode, NvmlCudaAndThePolicyMustAgree) {
  EXPECT_THAT(codes("nvml_mode=3"), ElementsAre("mode.disagrees"));
  folder().write("site.json", R"({"compute_mode": "exclusive_process"})");
  EXPECT_THAT(codes("", "--policy site.json"), ElementsAre("mode.unexpected"));
  EXPECT_THAT(codes("compute_mode=3", "--policy site.json"), IsEmpty());
  EXPECT_EQ(run("", "--level quick --policy site.json").code, 1);
}

TEST_F(ComputeMode, OnAnExclusiveGpuTheOtherSuitesAdaptOrSayWhyNot) {
  const Outcome outcome = run("compute_mode=3", "--skip 'compute.*,bandwidth.*'");
  EXPECT_EQ(result().verdict, Verdict::pass) << outcome.out;
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("two_processes +skip +The compute mode is EXCLUSIVE_PROCESS"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("mps.overlap[^\n]*pass"));
}

TEST_F(ComputeMode, AProhibitedGpuIsIncompleteForThatOneReason) {
  const Outcome outcome = run("compute_mode=2");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("compute mode is PROHIBITED"));
  EXPECT_EQ(outcome.out.find("Fix:"), outcome.out.rfind("Fix:"));
}

TEST_F(ComputeMode, TheCycleSetsEachModeAndRestoresTheFirst) {
  EXPECT_EQ(run("compute_mode=3", cycle).code, 0);
  EXPECT_EQ(state().read("modes_set"), "0323");
  EXPECT_THAT(state().names(), Not(testing::Contains(HasSubstr("compute-mode-"))));
  EXPECT_EQ(run("ignore=mode", cycle).code, 1);
  EXPECT_EQ(state().read("mode"), "3");
}

TEST_F(ComputeMode, WithoutTheFlagOrRootNothingIsChanged) {
  EXPECT_EQ(run("", "--only compute_mode.cycle").code, 2);
  EXPECT_EQ(run("root=0", cycle).code, 3);
  EXPECT_THAT(codes_of(result(), "compute_mode.cycle"), ElementsAre("mode.cannot_change"));
  EXPECT_THAT(state().names(), IsEmpty());
}

TEST_F(ComputeMode, ASignalInTheMiddleStillRestoresTheMode) {
  EXPECT_EQ(mode_after("kill -TERM $run; wait $run"), "23");
  EXPECT_EQ(mode_after(R"sh(kill -KILL $run
      for _ in $(seq 500); do ls $STAND_IN_STATE | grep -q compute-mode- || break; sleep 0.02; done)sh"),
            "23");
}

TEST_F(ComputeMode, TheNextRunRestoresItFromTheJournalOfAKilledGuardian) {
  state().write("mode", "2");
  state().write("compute-mode-fffe:3a:00.0", "exclusive_process");
  EXPECT_THAT(run("root=0", "--only 'driver.*'").out, HasSubstr("could not restore"));
  EXPECT_EQ(run("", "--only memory.sweep").code, 0);
  EXPECT_THAT(result().node.leftovers, ElementsAre(HasSubstr("restored the compute mode")));
  EXPECT_EQ(state().read("mode"), "3");
}

TEST_F(ComputeMode, ALiveCyclesJournalIsLeftAlone) {
  EXPECT_EQ(mode_after("gpuvet run -o other.json --only 'driver.*' >/dev/null\n"
                       "cat $STAND_IN_STATE/mode; kill $run; wait $run"),
            "223");
}

}  // namespace
}  // namespace gpuvet
