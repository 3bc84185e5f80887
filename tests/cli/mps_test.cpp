#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// Our MPS daemon's life, with the stand-in control program.
namespace gpuvet {
namespace {

class Mps : public ShellTest {
 protected:
  /// The daemon, its server, the hanging client and the folder, where they are still there.
  [[nodiscard]] std::string leftovers() const {
    return shell(R"sh(
      for pid in $(cat $STAND_IN_STATE/daemon) $(cat $STAND_IN_STATE/hanging 2>/dev/null); do
        grep -ls '^State:\s[^Z]' /proc/$pid/status
      done
      ls -d $TMPDIR/gpuvet-mps-* 2>/dev/null)sh")
        .out;
  }

  /// Runs `commands` while a client is in the middle of its kernel. $run is gpuvet's pid.
  [[nodiscard]] Outcome during_mps(const std::string& commands) const {
    return shell(R"sh(
      rm -f $STAND_IN_STATE/hanging
      STAND_IN=hang=shared_work gpuvet run -o r.json --only mps.overlap >log 2>&1 &
      run=$!
      for _ in $(seq 500); do [[ -s $STAND_IN_STATE/hanging ]] && break; sleep 0.02; done
      )sh" + commands);
  }

  [[nodiscard]] std::string leftovers_soon() const {
    for (const Stopwatch waiting; waiting.seconds() < 10 && !leftovers().empty();) sched_yield();
    return leftovers();
  }
};

TEST_F(Mps, ANormalEndLeavesNothing) {
  EXPECT_EQ(run("", "--only 'mps.*'").code, 0);
  EXPECT_THAT(state().read("commands"), HasSubstr("quit " + state().path("gpuvet-mps-")));
  EXPECT_EQ(leftovers(), "");
}

TEST_F(Mps, KernelsThatFillTheGpuGainOnlyTheContextSwitches) {
  EXPECT_THAT(run("", "--only mps.gain").out, HasSubstr("if kernels fill the GPU"));
  Result measured = result();
  EXPECT_NEAR(figure_of(measured, "mps.gain", "throughput"), 2.15, 0.05);
  // The stand-in switches for 150 us after each slice of 2,090, which is 7%, and the second
  // process waits a slice for its first turn. A real H200 gives 1.10 too.
  EXPECT_NEAR(figure_of(measured, "mps.gain", "throughput_full"), 1.10, 0.01);
  std::erase_if(record_of(measured, "mps.gain").metrics,
                [](const Metric& each) { return each.name == "throughput_full"; });
  EXPECT_EQ(judged(measured).verdict, Verdict::pass) << "0.1.0 did not measure it";
}

TEST_F(Mps, ADaemonThatIgnoresQuitIsKilledWithItsServer) {
  EXPECT_EQ(run("daemon=deaf", "--only mps.overlap").code, 0);
  EXPECT_EQ(leftovers(), "");
}

TEST_F(Mps, AfterSigtermAllIsGoneBeforeGpuvetEnds) {
  const Outcome outcome = during_mps("ls $TMPDIR; kill -TERM $run; wait $run");
  EXPECT_THAT(outcome.out, HasSubstr("gpuvet-mps-"));
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(leftovers(), "");
}

TEST_F(Mps, AfterSigkillTheGuardianClearsUp) {
  EXPECT_THAT(during_mps("ls $TMPDIR; kill -KILL $run").out, HasSubstr("gpuvet-mps-"));
  EXPECT_EQ(leftovers_soon(), "");
}

TEST_F(Mps, TheNextRunClearsAnAbandonedFolderButNotALiveOne) {
  state().write("gpuvet-mps-abandoned/control", "");
  const Outcome outcome = during_mps(R"sh(
      gpuvet run -o other.json --only 'driver.*' >/dev/null; ls -d $TMPDIR/gpuvet-mps-* | wc -l
      kill -TERM $run; wait $run)sh");
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_THAT(result().node.leftovers, ElementsAre(HasSubstr("gpuvet-mps-abandoned")));
  EXPECT_THAT(result("other.json").node.leftovers, IsEmpty());
}

TEST_F(Mps, ASitesDaemonIsDetectedBeforeClassifyingAndIsSentNothing) {
  folder().write("site/control", "");
  const Outcome outcome =
      shell("CUDA_MPS_PIPE_DIRECTORY=$PWD/site gpuvet run -o r.json --only 'mps.*,timeslice.*'");
  EXPECT_EQ(result().verdict, Verdict::pass) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("concurrent, under MPS"));
  EXPECT_THAT(outcome.out, HasSubstr("The site's own MPS daemon"));
  EXPECT_THAT(state().names(), Not(testing::Contains("commands")));
}

TEST_F(Mps, ADeadDaemonsSocketIsNoDaemon) {
  folder().write("site/control", "");
  EXPECT_EQ(shell("STAND_IN=stale=$PWD/site CUDA_MPS_PIPE_DIRECTORY=$PWD/site gpuvet run -o r.json "
                  "--only mps.overlap")
                .code,
            0);
  EXPECT_THAT(state().read("commands"), Not(HasSubstr("/site")));
}

TEST_F(Mps, AMissingProgramIsASkipThatNamesThePackageAndCountsOnlyIfRequired) {
  const std::string call =
      "PATH=/nowhere '" BIN_FOLDER "/gpuvet' run -o r.json --only mps.overlap,*.sweep";
  const Outcome outcome = shell(call);
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("nvidia-compute-utils"));
  folder().write("site.json", R"({"required_checks": ["mps.overlap"]})");
  EXPECT_EQ(shell(call + " --policy site.json").code, 3);
}

TEST_F(Mps, AServerThatRefusesANewClientFails) {
  EXPECT_EQ(run("clients=1", "--only mps.new_client").code, 1);
  EXPECT_THAT(codes_of(result(), "mps.new_client"), ElementsAre("mps.no_recovery"));
}

TEST_F(Mps, TheFaultIsProvokedOnlyWithItsFlag) {
  EXPECT_THAT(run("", "--only mps.fault_recovery").err, HasSubstr("only with --provoke-mps-fault"));
  EXPECT_EQ(run("", "--only mps.fault_recovery --provoke-mps-fault").code, 0);
}

}  // namespace
}  // namespace gpuvet
