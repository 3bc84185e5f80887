#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class Signals : public ShellTest {
 protected:
  /// Signals a run that hangs in its second check, and prints the workers that are left.
  [[nodiscard]] Outcome signalled(const std::string& signal) const {
    return shell("signal=" + signal + R"sh(
      STAND_IN=hang=triad gpuvet run -o r.json --only '*.device_read,*triad,*sweep' >log 2>&1 &
      run=$!
      for _ in $(seq 500); do grep -qs 'device_read' log && break; sleep 0.02; done
      workers=$(grep -ls "^PPid:\s$run\$" /proc/[0-9]*/status)
      echo "$workers" | wc -l >&2
      kill -$signal $run
      wait $run 2>/dev/null
      code=$?
      for _ in $(seq 200); do grep -qs '^State:\s[^Z]' $workers || break; sleep 0.02; done
      grep -ls '^State:\s[^Z]' $workers
      exit $code)sh");
  }

  void expect_first_check_kept() const {
    Result kept = result();
    EXPECT_EQ(kept.verdict, Verdict::incomplete);
    EXPECT_EQ(record_of(kept, "bandwidth.device_read").status, Status::pass);
    EXPECT_THAT(codes_of(kept, "memory.sweep"), ElementsAre("run.interrupted"));
  }
};

TEST_F(Signals, AnInterruptLeavesNoProcessAndAWholeResult) {
  for (const char* signal : {"INT", "TERM", "HUP"}) {
    const Outcome outcome = signalled(signal);
    EXPECT_EQ(outcome.code, 3) << signal;
    EXPECT_EQ(outcome.err, "2\n") << "a probe and a worker should have been running";
    EXPECT_EQ(outcome.out, "") << signal;
    EXPECT_THAT(folder().names(), ElementsAre("log", "r.json"));
    expect_first_check_kept();
    std::filesystem::remove(folder().path("log"));
  }
}

TEST_F(Signals, AKilledSupervisorLeavesNoProcessAndAJournalThatTheNextRunKeeps) {
  EXPECT_EQ(signalled("KILL").out, "");
  EXPECT_THAT(folder().names(), ElementsAre("log", "r.json.journal"));
  EXPECT_THAT(shell("gpuvet show r.json").err, HasSubstr("r.json.journal holds a run"));
  EXPECT_THAT(run("", "--only 'driver.*'").err, HasSubstr("r.json.1.journal"));
  EXPECT_EQ(shell("gpuvet judge r.json.1.journal -o r.json").code, 3);
  expect_first_check_kept();
}

}  // namespace
}  // namespace gpuvet
