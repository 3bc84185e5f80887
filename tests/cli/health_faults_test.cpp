#include <fmt/format.h>

#include "tests/support/causes.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// Health, profiling and conformance, in the real worker on the stand-in driver.
namespace gpuvet {
namespace {

struct Symptom {
  std::string stand_in;
  int exit_code = 0;
  /// Empty for a healthy one.
  std::string cause;
};

class HealthFaults : public ShellTest {
 protected:
  [[nodiscard]] Outcome doctor(const std::string& stand_in, const std::string& options = {}) const {
    return shell("STAND_IN='" + stand_in + "' gpuvet doctor -o r.json " + options);
  }

  void expect(const Outcome& outcome, const Symptom& expected) const {
    EXPECT_EQ(outcome.code, expected.exit_code) << expected.stand_in << outcome.out << outcome.err;
    EXPECT_EQ(join(causes_in(result()), " "), expected.cause) << expected.stand_in;
    std::filesystem::remove(state().path("clients"));
  }
};

TEST_F(HealthFaults, DoctorCreatesNoContextAndLeavesABusyGpuAndLeftoversAlone) {
  const Outcome outcome = doctor("neighbour=4242 context=999");
  expect(outcome, {});
  EXPECT_THAT(state().names(), IsEmpty());
  for (const Record& record : result().checks) EXPECT_FALSE(record.conditions) << record.id;
}

TEST_F(HealthFaults, AnMpsClientWithoutAContextIsNoNeighbour) {
  expect(run("neighbour=4242 process_bytes=0", "--only conformance.atomics"), {});
  expect(run("neighbour=4242", "--only conformance.atomics --wait 0"), {"", 3, "gpu.busy"});
}

TEST_F(HealthFaults, EachReadingHasItsFinding) {
  for (const Symptom& each : std::vector<Symptom>{
           {"rows=4 corrected=353 uncorrected=2 lifetime_uncorrected=9 replays=15 pages=10", 0, ""},
           {"clock_events=0x5", 0, ""},
           {"nvlinks=0", 0, ""},
           {"nvlinks=12 fabric=0", 0, ""},
           {"gpus=2 nvlinks=0 fabric=0", 0, ""},
           {"gpus=2 nvlinks=0", 1, "health.nvlink_down"},
           {"nvlinks=12", 0, "health.nvlink_down"},
           {"corrected=-1 uncorrected=-1 sram=-1 rows_pending=-1 fabric=0 recovery=-1", 0, ""},
           {"rows_pending_error=4", 0, ""},
           {"rows_pending=1", 1, "health.remap_pending"},
           {"rows_failed=1", 1, "health.remap_failed"},
           {"pages=32", 1, "health.remap_failed"},
           {"sram=1", 1, "health.sram_failing"},
           {"recovery=1", 1, "health.reset_required"},
           {"recovery=2", 1, "health.reboot_required"},
           {"clock_events=0x88", 1, "clock.power_brake"},
           {"clock_events=0x48", 1, "clock.thermal"},
           {"clock_events=0x8", 0, "clock.hardware_slowdown"},
           {"temperature=87", 0, "clock.thermal"},
           {"power_limit=500", 0, "clock.power_limit_lowered"},
           {"gpus=2 only=1 nvlinks=17 switch_links=17", 1, "health.nvlink_down"},
           {"gpus=2 only=1 nvlinks=12", 1, "health.nvlink_down"},
           {"fabric_health=1", 1, "health.nvlink_down"},
           {"fabric_health=0x51AA fabric_summary=1", 0, ""},
           {"fabric_health=0x4", 0, "health.fabric_unhealthy"},
           {"fabric_health=0x10", 1, "health.fabric_unhealthy"},
           {"fabric_health=0x40", 0, "health.fabric_unhealthy"},
           {"fabric_health=0x400", 1, "health.fabric_unhealthy"},
           {"fabric_health=0x2000", 1, "health.fabric_unhealthy"},
           {"fabric_health=0x8000", 1, "health.fabric_unhealthy"},
           {"fabric_summary=2", 1, "health.fabric_unhealthy"},
           {"fabric_summary=3", 1, "health.nvlink_down"},
           {"fabric_status=999", 1, "driver.fabric_not_ready"},
           {"recovery=3", 1, "health.drain_required"},
           {"recovery=4", 1, "health.reset_required"},
           {"recovery=5", 1, "health.imex_recovery"},
           {"recovery=6", 1, "health.bus_reset_required"},
           {"recovery=7", 1, "health.reboot_required"},
           {"unrepairable=1", 1, "health.remap_failed"},
           {"rows_pending_error=16", 1, "health.reset_required"},
           {"gpus=2 lost=1 handle_error=999", 1, "gpu.lost"},
           {"gpus=2 lost=1 handle_error=8", 1, "driver.no_power"},
           {"gpus=2 lost=1 handle_error=11", 1, "driver.no_interrupts"},
           {"gpus=2 lost=1 handle_error=16", 1, "health.reset_required"},
           {"c2c_links=10", 0, ""},
           {"c2c_links=10 c2c_down=1", 1, "health.c2c_down"},
           {"mig_next=1", 0, "health.mode_pending"},
           {"persistence=0", 0, ""},
           {"fabric=2 init=802", 1, "driver.fabric_not_ready"},
           {"rows_pending_error=999", 3, "health.unreadable"},
           {"corrected_error=15", 1, "gpu.lost"},
           {"mig=1 init=100", 1, "driver.mig_empty"},
           {"gpus=2 only=1 mig=1 cuda_gpus=1", 1, "driver.mig_empty"}}) {
    expect(doctor(each.stand_in), each);
  }
}

TEST_F(HealthFaults, OneCorruptInforomOfEightIsNamedEvenWhenCudaIsBroken) {
  for (const char* cuda : {"", " init=999"}) {
    const Outcome outcome = doctor(std::string("gpus=8 only=5 inforom=14") + cuda);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.out, HasSubstr("GPU-a5a5a5a5-a5a5-a5a5-a5a5-a5a5a5a5a5a5 at fffe:3f:00.0"));
    for (const Record& record : result().checks) {
      if (record.id == "health.inforom") {
        EXPECT_EQ(record.status, record.gpus.front() == 5 ? Status::fail : Status::pass);
      }
    }
  }
}

TEST_F(HealthFaults, WhatGrowsDuringARunCounts) {
  for (const Symptom& each :
       std::vector<Symptom>{{"corrected=5 uncorrected=1 replays=9 replays_after=10 xid=31", 0, ""},
                            {"uncorrected=1 uncorrected_after=2", 1, "health.ecc_uncorrected"},
                            {"uncorrected=3 uncorrected_after=0 lifetime_uncorrected_after=1", 1,
                             "health.ecc_uncorrected"},
                            {"corrected_after=1", 0, "health.ecc_corrected"},
                            {"rows_pending_after=1", 1, "health.remap_pending"},
                            {"replays_after=9", 0, "health.pcie_errors"},
                            {"nvlinks_after=17", 1, "health.nvlink_down"},
                            {"link_recoveries_after=1", 0, "health.nvlink_errors"},
                            {"link_recoveries=-1 recovery_events=0 recovery_events_after=1", 0,
                             "health.nvlink_errors"},
                            {"link_errors=5 link_errors_after=6", 0, "health.nvlink_errors"},
                            {"xid=48", 1, "xid.hardware"},
                            {"xid=120", 1, "xid.driver"}}) {
    expect(run(each.stand_in, "--only 'health.*,*.device_read'"), each);
  }
}

TEST_F(HealthFaults, ADriverThatHangsAfterTheRunFailsIt) {
  for (const char* checks : {"health.*,*.atomics", "*.atomics"}) {
    expect(run("hang=closing", fmt::format("--only '{}' --timeout-scale 0.05", checks)),
           {checks, 1, "driver.hang"});
  }
}

TEST_F(HealthFaults, WithoutNvmlHealthIsNotAPass) {
  expect(doctor("nvml_init=9"), {"", 3, "driver.no_nvml check.needs_nvml"});
}

TEST_F(HealthFaults, OnAnOldDriverDoctorWorksAndFallsBack) {
  const std::string old = "LD_LIBRARY_PATH=$LD_LIBRARY_PATH/r440:$LD_LIBRARY_PATH ";
  const Outcome outcome =
      shell(old + "STAND_IN='cuda_version=10020 capability=61' gpuvet doctor -o r.json");
  expect(outcome, {"", 0, "driver.end_of_life driver.nvml_symbols_missing"});
  EXPECT_THAT(outcome.out, HasSubstr("nvmlDeviceGetComputeRunningProcesses_v2, added in 450.66"));
  EXPECT_THAT(
      shell(old + "STAND_IN=neighbour=4242 gpuvet run --wait 0 -o r.json --only memory.sweep").out,
      HasSubstr("python3 (pid 4242), python3 (pid 4243)"));
}

TEST_F(HealthFaults, ProgramsOnPathAreAskedWhereThereAreSeveral) {
  folder().write(
      "old/nsys",
      "#!/bin/sh\necho 'nsys: undefined symbol: __libc_dlclose, version GLIBC_PRIVATE' >&2\n");
  folder().write("new/nsys", "#!/bin/sh\necho 'NVIDIA Nsight Systems version 2025.3.1.90-253'\n");
  const Outcome outcome =
      shell("chmod +x */nsys; PATH=$PWD/old:$PWD/new:$PATH gpuvet doctor -o r.json");
  expect(outcome, {"", 0, "profiling.tool_broken"});
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("2025.3.1.90"), HasSubstr("GLIBC_PRIVATE")));
}

TEST_F(HealthFaults, ARealProgramsToolkitAndCodeAreRead) {
  EXPECT_EQ(doctor("", "--app '" BIN_FOLDER "/gpuvet-worker'").code, 0);
  const Result found = result();
  const Component worker = found.node.system.application.value_or(Application{}).components.at(0);
  EXPECT_EQ(worker.architectures, found.tool.architectures);
  EXPECT_EQ(worker.ptx_architectures, found.tool.ptx_architectures);
  EXPECT_EQ(compare_versions(worker.cuda_version, found.tool.cuda_toolkit), 0)
      << worker.cuda_version;
  expect(doctor("capability=35", "--app '" BIN_FOLDER "/gpuvet-worker'"), {"", 1, "app.no_code"});
  expect(doctor("", "--app true"), {"", 1, "app.no_cuda"});
}

TEST_F(HealthFaults, CountersThatCannotBeTakenFailOnlyWhereThePolicyRequiresThem) {
  folder().write("site.json", R"({"required_checks": ["profiling.counters"]})");
  for (const Symptom& each : std::vector<Symptom>{{"cupti=0", 0, ""},
                                                  {"cupti=35", 1, "profiling.restricted"},
                                                  {"cupti=26", 1, "profiling.counters_held"},
                                                  {"cupti=33", 1, "profiling.unavailable"}}) {
    expect(run(each.stand_in, "--only profiling.counters --policy site.json"), each);
    expect(run(each.stand_in, "--only profiling.counters,conformance.atomics"), {each.stand_in});
    Result optional = result();
    EXPECT_EQ(record_of(optional, "profiling.counters").status,
              each.cause.empty() ? Status::pass : Status::skip);
  }
}

TEST_F(HealthFaults, EveryConformanceCheckFailsWhereCudaMisbehaves) {
  for (const std::string& id : ids_of(catalogue())) {
    // These have tests of their own.
    const Strings of_results{"*.math*", "*.compiler*", "*.numerics*"};
    if (category_of(id) != "conformance" || any_glob_matches(of_results, id)) continue;
    const std::string name = id.substr(id.find('.') + 1);
    const bool shows_in_data = name == "virtual_memory" || name == "graph_capture";
    expect(run("break=" + name, "--only " + id),
           {id, 1, shows_in_data ? "data.wrong" : "conformance.violated"});
  }
}

TEST_F(HealthFaults, TheWorkersOfEightGpusShareMemoryAtOnce) {
  EXPECT_EQ(run("gpus=8", "--only conformance.ipc").code, 0);
}

TEST_F(HealthFaults, AFeatureThatTheGpuOrTheDriverLacksIsSkippedWithItsReason) {
  const Outcome outcome = run("features=0 capability=80", "--only 'conformance.*'");
  EXPECT_EQ(outcome.code, codes_of(result(), "driver.architecture").empty() ? 0 : 3);
  expect(run("features=0", "--only 'conformance.*'"), {});
  Result lacking = result();
  EXPECT_EQ(record_of(lacking, "conformance.managed_memory").findings.at(0).summary,
            "This GPU or system has no managed memory.");
}

TEST_F(HealthFaults, Fp4IsMeasuredAndVerifiedWhereTheGpuHasIt) {
  const std::string only = "--only compute.gemm_fp4";
  expect(run("capability=100", only), {});
  Result stored = result();
  EXPECT_GT(figure_of(stored, "compute.gemm_fp4", "sustained"), 0);
  expect(run("capability=100 corrupt=product", only), {"", 1, "data.wrong"});
  expect(run("", only), {"", 3, ""});
}

TEST_F(HealthFaults, HostMemoryIsVerifiedAndHeldToAFloor) {
  const std::string only = "--only host.memory_bandwidth";
  expect(run("gpus=2", only), {});
  EXPECT_EQ(std::ranges::count(result().checks, "host.memory_bandwidth", &Record::id), 1);
  expect(run("corrupt=host_memory", only), {"", 1, "host.memory_wrong"});
  expect(run("host_mb_s=10", only), {"", 0, "host.memory_slow"});
  Result two_nodes = result();
  record_of(two_nodes, "host.memory_bandwidth").details = {{"node_0_gb_s", 200.0},
                                                           {"node_0_threads", std::int64_t{32}},
                                                           {"node_1_gb_s", 100.0},
                                                           {"node_1_threads", std::int64_t{32}}};
  EXPECT_THAT(codes_of(judged(two_nodes), "host.memory_bandwidth"),
              ElementsAre("host.memory_slow"));
}

}  // namespace
}  // namespace gpuvet
