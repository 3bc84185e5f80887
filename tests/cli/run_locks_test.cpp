#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

class TwoRuns : public ShellTest {
 protected:
  /// Runs `commands` while $first holds GPU 0 of two.
  [[nodiscard]] Outcome beside_a_run(const std::string& commands) const {
    return shell(R"sh(
      export STAND_IN=gpus=2
      STAND_IN='gpus=2 hang=fill' gpuvet run -o first.json --gpu 0 --only memory.sweep >/dev/null 2>&1 &
      first=$!
      trap 'kill -KILL $first 2>/dev/null' EXIT
      for _ in $(seq 1000); do [ -e $STAND_IN_STATE/hanging ] && break; sleep 0.02; done
      echo $first >first.pid
    )sh" + commands);
  }
};

TEST_F(TwoRuns, TheSecondSaysWhoHasTheGpuAndMeasuresTheOthers) {
  const Outcome outcome =
      beside_a_run("gpuvet doctor >/dev/null && gpuvet run -o r.json --only memory.sweep --wait 0");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out,
              HasSubstr("GPU 0 is being tested by pid " + trim(folder().read("first.pid"))));
  EXPECT_THAT(codes_of(result(), "memory.sweep"), ElementsAre("gpu.locked"));
  EXPECT_EQ(result().checks.back().status, Status::pass);
}

TEST_F(TwoRuns, TheSecondWaitsAndGoesOnEvenIfTheFirstIsKilled) {
  const Outcome outcome = beside_a_run(R"sh(
    gpuvet run -o r.json --only memory.sweep 2>log &
    for _ in $(seq 1000); do grep -qs waiting log && break; sleep 0.02; done
    sleep 0.2
    grep -c '^\[' log >started
    kill -KILL $first
    wait $!)sh");
  EXPECT_EQ(outcome.code, 0) << outcome.out;
  EXPECT_EQ(folder().read("started"), "0\n");
  EXPECT_THAT(folder().read("log"), HasSubstr("(gpuvet run -o first.json --gpu 0"));
}

using SecondWorker = ShellTest;

TEST_F(SecondWorker, OneThatFitsNoBetterOrIsBrokenChangesNothing) {
  for (const char* other : {"$GPUVET_WORKER", "/bin/false"}) {
    const Outcome outcome = shell(std::string("ln -sf $GPUVET_WORKER w && ln -sf ") + other +
                                  " w-cuda12 && STAND_IN=cuda_version=10020 GPUVET_WORKER=$PWD/w "
                                  "gpuvet run -o r.json --only memory.sweep");
    EXPECT_EQ(outcome.code, 3);
    EXPECT_THAT(codes_of(result(), "driver.version"), ElementsAre("driver.too_old"));
  }
}

TEST_F(SecondWorker, OneThatFitsTheDriverDoesTheMeasuring) {
  folder().write("w-cuda12", R"sh(#!/bin/bash
    [ $1 = describe ] || { touch measured; exec "$REAL_WORKER" "$@"; }
    "$REAL_WORKER" describe 3>&1 | sed 's/"cuda_toolkit":"[0-9.]*"/"cuda_toolkit":"11.0"/' >&3)sh");
  const Outcome outcome = shell(
      "chmod +x w-cuda12 && ln -s $GPUVET_WORKER w && export REAL_WORKER=$GPUVET_WORKER && "
      "STAND_IN=cuda_version=11080 GPUVET_WORKER=$PWD/w gpuvet run -o r.json --only memory.sweep");
  EXPECT_EQ(outcome.code, 0) << outcome.out;
  EXPECT_EQ(result().tool.cuda_toolkit, "11.0");
  EXPECT_THAT(folder().names(), testing::Contains("measured"));
}

}  // namespace
}  // namespace gpuvet
