#include "harness/model/result/setups.hpp"
#include "tests/support/causes.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// `gpuvet share`, with a made-up program on the stand-in driver.
namespace gpuvet {
namespace {

class Share : public ShellTest {
 protected:
  /// Alone it does 1,000 a second. Time-sliced copies divide that, and under MPS each does 700.
  [[nodiscard]] Outcome share(const std::string& options, const std::string& also = {},
                              const std::string& before = {}) const {
    folder().write("program", R"sh(#!/bin/bash
      rate=$((${ALONE:-1000} / GPUVET_CLIENTS))
      if [[ $CUDA_MPS_PIPE_DIRECTORY ]]; then
        rate=700
        [[ $STAYS_OUT == "$GPUVET_CLIENT" ]] || echo $$ >>"$CUDA_MPS_PIPE_DIRECTORY/clients"
      fi
      )sh" + also + R"sh(
      sleep 0.4
      echo "warming up: 1 items/s"
      echo "done: $rate items/s" >/dev/stdout)sh");
    return shell(fmt::format(
        R"sh(chmod +x program; {} gpuvet share -o r.json --repeat 1 --metric '(\d+) items/s' {} -- ./program)sh",
        before, options));
  }

  [[nodiscard]] Record record() const {
    const Result stored = result();
    return *std::ranges::find(stored.checks, "share.workload", &Record::id);
  }

  [[nodiscard]] Strings figures() const {
    Strings all;
    for (const Metric& metric : record().metrics)
      all.push_back(fmt::format("{} {:g}", metric.name, metric.value));
    return all;
  }

  /// Of the processes that noted themselves in the file `pids`, and of the daemon.
  [[nodiscard]] std::string leftovers() const {
    return shell(R"sh(
      for pid in $(cat pids $STAND_IN_STATE/daemon); do grep -ls '^State:\s[^Z]' /proc/$pid/status; done
      ls -d $TMPDIR/gpuvet-mps-*)sh")
        .out;
  }
};

TEST_F(Share, TriesEachModeAndRecommendsTheBest) {
  const Outcome outcome = share(
      "--clients 2,4 --gpu 1",
      R"(echo "$GPUVET_CLIENT/$GPUVET_CLIENTS $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE $CUDA_VISIBLE_DEVICES $NVIDIA_TF32_OVERRIDE$CUDA_CACHE_DISABLE." >>seen; cat)",
      "STAND_IN=gpus=2 NVIDIA_TF32_OVERRIDE=0");
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(figures(),
              ElementsAre("alone 1000", "time_sliced_2 1000", "mps_2 1400", "mps_equal_2 1400",
                          "time_sliced_4 1000", "mps_4 2800", "mps_equal_4 2800"));
  EXPECT_THAT(outcome.out, HasSubstr("Run 4 clients under MPS, for 2.80 times"));
  EXPECT_THAT(outcome.out, HasSubstr("nvidia-cuda-mps-control -d"));
  EXPECT_THAT(outcome.out, testing::EndsWith("recommended: 4 clients under MPS.\n"));
  EXPECT_THAT(folder().read("seen"), HasSubstr("3/4 25 " + result().gpus.at(1).uuid + " 0.\n"));
  EXPECT_THAT(causes_in(result()), IsEmpty());
  EXPECT_THAT(shell("gpuvet show r.json --format html").out, HasSubstr("Sharing the GPU"));
  EXPECT_EQ(shell("gpuvet validate r.json").code, 0);
  EXPECT_THAT(shell("gpuvet show r.json --redact --format json").out, Not(HasSubstr("./program")));
}

TEST_F(Share, WithoutAMetricRunsAreCountedAndAShortOneWarns) {
  const Outcome outcome = shell("gpuvet share -o r.json --clients 1 -- sleep 0.25");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(metric_value(record(), "alone"), testing::AllOf(testing::Gt(1), testing::Lt(4)));
  EXPECT_EQ(record().metrics.at(0).samples.size(), 3U);
  EXPECT_THAT(causes_in(result()), ElementsAre("share.start_up"));
}

TEST_F(Share, NvmlShowsMemoryEnergyAndClientsThatWereNotOnTheGpuTogether) {
  const std::string first_is_on_gpu = R"(if [[ $GPUVET_CLIENT == 0 ]]; then
      echo $$ >$STAND_IN_STATE/neighbour; trap 'rm $STAND_IN_STATE/neighbour' EXIT
    fi)";
  EXPECT_EQ(share("--clients 2", first_is_on_gpu).code, 0);
  const auto alone = setups_of(record().trials).at(0);
  EXPECT_EQ(alone.memory_bytes, 1U << 30U);
  EXPECT_NEAR(alone.joules_each.value_or(0), 0.65, 0.01);
  EXPECT_THAT(causes_in(result()), ElementsAre("share.little_overlap"));
  EXPECT_EQ(record().note, "no recommendation");
}

TEST_F(Share, MpsIsConfirmedForEachClient) {
  EXPECT_EQ(share("--clients 2", "", "STAYS_OUT=1").code, 0);
  EXPECT_THAT(figures(), ElementsAre("alone 1000", "time_sliced_2 1000"));
  EXPECT_THAT(causes_in(result()), ElementsAre("share.mps_unconfirmed"));
  EXPECT_EQ(record().note, "recommended: no sharing");
}

TEST_F(Share, AClientThatFailsEndsItsCountAlone) {
  const Outcome outcome = share("--clients 2,3,4,5 --timeout 2", R"(
    case $GPUVET_CLIENT/$GPUVET_CLIENTS/$CUDA_MPS_PIPE_DIRECTORY in
      2/3/*) echo "RuntimeError: CUDA out of memory" >&2; exit 1 ;;
      0/4/) echo "stuck here"; sleep 60 ;;
      0/4/*) kill -SEGV $$ ;;
      0/5/*) exit 0 ;;
    esac)");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(causes_in(result()), ElementsAre("share.out_of_memory", "share.timeout",
                                               "share.client_failed", "share.no_figure"));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("it printed: RuntimeError"),
                                          HasSubstr("it printed: stuck here"),
                                          HasSubstr("Run 2 clients under MPS")));
}

TEST_F(Share, ACommandThatFailsAloneIsIncomplete) {
  const Outcome outcome = share("", "echo no such model; exit 7");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("exited with status 7"), HasSubstr("no such model")));
}

TEST_F(Share, ABusyGpuAndTheSitesDaemonAreLeftAlone) {
  for (const char* machine :
       {"neighbour=4242", "compute_mode=2", "neighbour=7,neighbour_name=nvidia-cuda-mps-server"}) {
    EXPECT_EQ(share("--wait 0", "touch ran", std::string("STAND_IN=") + machine).code, 3)
        << machine;
    EXPECT_THAT(folder().names(), Not(testing::Contains("ran")));
  }
}

TEST_F(Share, TheModesThatAGpuAllowsAreStillTried) {
  EXPECT_EQ(share("--clients 2", "", "STAND_IN=compute_mode=3").code, 0);
  EXPECT_THAT(figures(), ElementsAre("alone 1000", "mps_2 1400", "mps_equal_2 1400"));
  EXPECT_THAT(causes_in(result()), IsEmpty());
  EXPECT_EQ(share("--clients 2", "", "STAND_IN=daemon=broken").code, 0);
  EXPECT_THAT(figures(), ElementsAre("alone 1000", "time_sliced_2 1000"));
  EXPECT_THAT(causes_in(result()), ElementsAre("share.no_mps"));
}

TEST_F(Share, NothingIsLeftRunningAfterAnySignal) {
  // Its child leaves the session, is orphaned, and will not be asked to end.
  folder().write("stubborn", R"sh(
    [[ $CUDA_MPS_PIPE_DIRECTORY ]] || exit 0
    trap '' TERM
    (setsid sleep 600 & echo $! >>pids)
    echo $$ >>pids
    sleep 600)sh");
  for (const std::string signal : {"TERM", "KILL"}) {
    const Outcome outcome = shell(R"sh(
      : >pids
      gpuvet share -o r.json --clients 2 -- bash stubborn >log 2>&1 &
      for _ in $(seq 1000); do [[ $(wc -l <pids) == 4 ]] && break; sleep 0.02; done
      wc -l <pids; kill -)sh" + signal +
                                  " $!; wait $!");
    EXPECT_EQ(outcome.out, "4\n");
    EXPECT_EQ(outcome.code, signal == "KILL" ? 137 : 3);
    for (const Stopwatch waiting;
         signal == "KILL" && waiting.seconds() < 15 && !leftovers().empty();)
      sched_yield();
    EXPECT_EQ(leftovers(), "") << signal;
  }
}

TEST_F(Share, WhatARunLeavesBehindIsEndedWithIt) {
  EXPECT_EQ(share("--clients 1", "(setsid sleep 600 & echo $! >>pids)").code, 0);
  EXPECT_EQ(leftovers(), "");
}

TEST_F(Share, CompareGatesOnTheUsersProgram) {
  const auto compared = [&](const std::string& before) {
    EXPECT_EQ(share("--clients 2", "[[ $GPUVET_CLIENT != \"$FAILS\" ]] || exit 1", before).code, 0);
    return shell("[[ -e first.json ]] || cp r.json first.json; gpuvet compare first.json r.json")
        .code;
  };
  compared("");
  EXPECT_EQ(compared(""), 0);
  EXPECT_EQ(compared("ALONE=800"), 1);
  EXPECT_EQ(compared("FAILS=1"), 3);
}

TEST_F(Share, AWrongCallIsRefused) {
  for (const auto& [call, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "needs a command"},
           {"-- 'sleep 1'", "pass its arguments separately"},
           {"--clients 0 -- true", "from 1 to"},
           {"--metric '(' -- true", "not a valid regular expression"},
           {"--gpu 0,1 -- true", "one GPU"}}) {
    const Outcome outcome = shell("STAND_IN=gpus=2 gpuvet share " + call);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace gpuvet
