#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// The concurrency, time-slicing and MPS checks, on a stand-in GPU that shares itself wrongly.
namespace gpuvet {
namespace {

struct Case {
  std::string stand_in;
  std::string id;
  int exit_code;
  std::string code;
};

class SharingFaults : public ShellTest {
 protected:
  void expect(const std::vector<Case>& cases) const {
    for (const Case& each : cases) {
      const std::string label = each.id + " with " + each.stand_in;
      EXPECT_EQ(run(each.stand_in, "--wait 0 --provoke-mps-fault --only " + each.id).code,
                each.exit_code)
          << label;
      EXPECT_THAT(codes_of(result(), each.id), testing::Contains(each.code)) << label;
    }
  }
};

TEST_F(SharingFaults, EveryCheckFailsOnWrongWork) {
  const std::map<std::string, std::string> other_work{
      {"concurrency.copy_overlap", "to_host"}, {"concurrency.kernel_launch", "count"},
      {"concurrency.graph_launch", "count"},   {"concurrency.synchronisation", "count"},
      {"concurrency.allocation", "fill"},      {"concurrency.pointer_query", "pointer"},
      {"timeslice.preemption", "held_state"}};
  for (const std::string& id : ids_of(catalogue())) {
    if (!any_glob_matches({"concurrency.*", "timeslice.*", "mps.*"}, id)) continue;
    // The stand-in has none; tests/suites/timeline_test.cpp fails it on a recorded result.
    if (id == "concurrency.green_contexts") continue;
    expect({{"corrupt=" + (other_work.contains(id) ? other_work.at(id) : "work"), id, 1,
             "data.wrong"}});
  }
}

TEST_F(SharingFaults, WhatCudaGuaranteesFails) {
  expect({{"ignore=events", "concurrency.event_order", 1, "concurrency.out_of_order"},
          {"ignore=events", "concurrency.graph_branches", 1, "concurrency.out_of_order"},
          {"ignore=barrier", "concurrency.default_stream", 1, "concurrency.out_of_order"},
          {"ignore=thread_limit", "mps.limits", 1, "mps.limit_ignored"},
          {"ignore=memory_limit", "mps.limits", 1, "mps.limit_ignored"}});
  EXPECT_EQ(run("gpu_hang=shared_work", "--only timeslice.two_processes --timeout-scale 0.1").code,
            1);
  EXPECT_THAT(codes_of(result(), "timeslice.two_processes"), ElementsAre("gpu.hang"));
}

TEST_F(SharingFaults, WhatCudaOnlyAllowsWarns) {
  for (const char* name : {"streams", "resident_grids", "work_queues", "copy_overlap",
                           "default_stream", "graph_branches"}) {
    expect({{"ignore=overlap", std::string("concurrency.") + name, 0, "concurrency.no_overlap"}});
  }
  expect({{"ignore=priorities", "concurrency.priorities", 0, "concurrency.priority_ignored"},
          {"sharing=serial", "timeslice.two_processes", 0, "sharing.unexpected"},
          {"sharing=concurrent", "timeslice.four_processes", 0, "sharing.unexpected"},
          {"sharing=unfair", "timeslice.two_processes", 0, "sharing.unfair"},
          {"sharing=sliced", "mps.overlap", 0, "sharing.unexpected"},
          {"sharing=sliced", "mps.gain", 0, "mps.no_gain"}});
}

TEST_F(SharingFaults, WhatWasNotShownIsIncomplete) {
  expect({{"ignore=daemon", "mps.overlap", 3, "mps.not_attached"},
          {"daemon=broken", "mps.overlap", 3, "mps.no_daemon"},
          {"sharing=serial", "timeslice.preemption", 3, "sharing.not_preempted"},
          {"crash=shared_work", "timeslice.two_processes", 3, "worker.crashed"},
          {"time_lost=50", "timeslice.two_processes", 3, "gpu.busy"}});
  EXPECT_THAT(run("timer_step=1000000", "--only timeslice.two_processes").out,
              HasSubstr("advances in steps of 1000 us"));
}

TEST_F(SharingFaults, AVariableIsNamedOnceAsTheCause) {
  const Outcome blocking =
      shell("CUDA_LAUNCH_BLOCKING=1 gpuvet run -o r.json --only 'concurrency.*'");
  EXPECT_EQ(blocking.code, 0);
  EXPECT_THAT(blocking.out, HasSubstr("CUDA_LAUNCH_BLOCKING=1 makes"));
  EXPECT_EQ(blocking.out.find("Fix:"), blocking.out.rfind("Fix:"));
  EXPECT_THAT(shell("STAND_IN=ignore=overlap CUDA_DEVICE_MAX_CONNECTIONS=1 gpuvet run -o r.json "
                    "--only concurrency.work_queues")
                  .out,
              HasSubstr("CUDA_DEVICE_MAX_CONNECTIONS=1 makes"));
}

TEST_F(SharingFaults, TheReportSaysInPlainWordsWhoRanWhenAndDrawsIt) {
  const std::string text = run("", "--only 'timeslice.two*,timeslice.clock*,mps.overlap'").out;
  EXPECT_THAT(text, HasSubstr("Processes take turns on this GPU"));
  EXPECT_THAT(text, HasSubstr("2,090 us"));
  EXPECT_THAT(text, HasSubstr("process 1  ######......######"));
  EXPECT_THAT(text, HasSubstr("process 2  ......######......"));
  EXPECT_THAT(text, HasSubstr("client 2  ##################"));
  EXPECT_EQ(shell("gpuvet show r.json").out, text);
}

}  // namespace
}  // namespace gpuvet
