/// Neighbours, variables and limits, on the stand-in.
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

using Surroundings = ShellTest;

TEST_F(Surroundings, ANarrowRunFailsOnAnXidOrAnEccErrorThatItBrought) {
  for (const char* fault : {"xid=79", "uncorrected_after=1"}) {
    std::filesystem::remove(state().path("clients"));
    EXPECT_EQ(run(fault, "--only memory.sweep").code, 1) << fault;
  }
}

TEST_F(Surroundings, ANeighbourThatLeavesIsWaitedForAndOneThatStaysIsNot) {
  const std::string checks =
      "--only '*.device_read,*.sweep,timeslice.two*,interconnect.peer_copy' ";
  const Outcome outcome = shell(
      "echo 7 >$STAND_IN_STATE/neighbour; (sleep 1; rm $STAND_IN_STATE/neighbour) &\n"
      "STAND_IN=gpus=2 gpuvet run -o r.json " +
      checks);
  EXPECT_EQ(outcome.code, 0) << outcome.out;
  EXPECT_GT(outcome.seconds, 1);
  const Outcome stays = run("gpus=2 neighbour=7", checks + "--wait 1");
  EXPECT_EQ(stays.code, 3);
  EXPECT_THAT(codes_of(result(), "memory.sweep"), ElementsAre("gpu.busy"));
  EXPECT_LT(stays.seconds, 14);
}

TEST_F(Surroundings, WrongDataIsNeverMeasuredAway) {
  const Outcome outcome = run("latecomer=7 corrupt=fill", "--only memory.sweep --wait 60");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_LT(outcome.seconds, 30);
}

TEST_F(Surroundings, ABurnInDiscardsTheMomentsThatANeighbourDisturbed) {
  const auto with_visit = [&](const std::string& wait) {
    return shell(R"sh(rm -f log
      gpuvet run -o r.json --level burn-in --duration 4 --only stress.memory_load --wait )sh" +
                 wait + R"sh( 2>log &
      for _ in $(seq 1000); do grep -qs left log && break; sleep 0.02; done
      echo 7 >$STAND_IN_STATE/neighbour; sleep 0.4; rm $STAND_IN_STATE/neighbour; wait $!)sh");
  };
  EXPECT_EQ(with_visit("0").code, 3);
  EXPECT_EQ(with_visit("2").code, 0);
  Result stored = result();
  EXPECT_GT(detail_of<double>(record_of(stored, "stress.memory_load"), "discarded_seconds"), 0.2);
}

TEST_F(Surroundings, ASlowCopyIsMeasuredAgainAfterTheOtherChecks) {
  const Outcome outcome = run("slow=to_device", "--only '*.host_to_device,memory.sweep'");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_LT(outcome.err.find("memory.sweep"), outcome.err.find("host_to_device"));
  Result stored = result();
  EXPECT_TRUE(record_of(stored, "bandwidth.host_to_device").details.contains("other_attempt"));
}

TEST_F(Surroundings, AJitVariableIsNamedAndKeptFromTheWorker) {
  folder().write("worker", "#!/bin/sh\necho $1 $CUDA_FORCE_PTX_JIT >>seen\nexec " STAND_IN_FOLDER
                           "/stand_in_worker $1\n");
  const Outcome outcome = shell(
      "chmod +x worker; GPUVET_WORKER=$PWD/worker CUDA_FORCE_PTX_JIT=1 gpuvet run --only "
      "'*.sweep'");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("gpuvet unset CUDA_FORCE_PTX_JIT"));
  EXPECT_EQ(folder().read("seen"), "probe 1\nmeasure\n");
}

TEST_F(Surroundings, ALimitOnAddressesIsRecorded) {
  // 100 TiB, which leaves room for AddressSanitizer.
  const Outcome outcome =
      shell("ulimit -v $((100 << 30)); STAND_IN=free=10 gpuvet run --only '*.sweep'");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("ulimit -v unlimited"), Not(HasSubstr("reset"))));
}

TEST_F(Surroundings, AnMpsClientThatIsKilledSaysNothingOfTheServer) {
  EXPECT_EQ(run("clients=1 refusal=kill", "--only mps.new_client").code, 3);
  EXPECT_THAT(codes_of(result(), "mps.new_client"), ElementsAre("worker.crashed"));
}

}  // namespace
}  // namespace gpuvet
