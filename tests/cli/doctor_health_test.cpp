#include <sys/resource.h>

#include "tests/support/node_tree.hpp"

/// What the kernel log and sysfs say of health, in made-up trees and in real logs.
namespace gpuvet {
namespace {

namespace fs = std::filesystem;

class DoctorHealth : public NodeTree {
 protected:
  static std::string xid(int code, const std::string& text = "pid=1, made up") {
    return fmt::format("[  900.000000] NVRM: Xid (PCI:0000:10:00): {}, {}\n", code, text);
  }

  void add_port(const std::string& adapter, const std::string& state, const std::string& rate,
                const std::string& physical = "5: LinkUp") const {
    const std::string port = "/sys/class/infiniband/" + adapter + "/ports/1/";
    write(port + "state", state);
    write(port + "phys_state", physical);
    write(port + "rate", rate);
    write(port + "link_layer", "InfiniBand\n");
  }

  static constexpr const char* field_data = SOURCE_FOLDER "/../shared/field-data/";
};

TEST_F(DoctorHealth, XidsAreSortedByOrigin) {
  log(xid(13) + xid(31) + xid(43) + xid(45));
  expect(doctor(), 0, {}, {"xid.application"});
  log(xid(48));
  expect(doctor(), 1, {"xid.hardware"},
         {"Xid 48 on 0000:10:00.0", "GPU-00000000-made-up", "Action: reset"});
  log(xid(64));
  expect(doctor(), 1, {"xid.hardware"}, {"Action: reset", "immediate action is RESET_GPU"});
  log(xid(119));
  expect(doctor(), 1, {"xid.driver"});
  log(xid(79));
  expect(doctor(), 1, {"gpu.lost"}, {"Xid 79", "Action: reboot"});
  log(xid(94));
  expect(doctor(), 0, {"xid.hardware"});
  log(xid(999));
  expect(doctor(), 0, {"xid.unknown"});
  log("[ 1.0] nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 79, Fatal, made up\n");
  expect(doctor(), 1, {"xid.switch_fatal"});
}

TEST_F(DoctorHealth, WhatAMessageSaysAndWhatFollowsItCount) {
  log(xid(149, "NETIR Nonfatal XC0"));
  expect(doctor(), 0, {"xid.hardware"});
  log(xid(149, "NETIR Fatal XC0") + xid(149, "NETIR Nonfatal XC0"));
  expect(doctor(), 1, {"xid.hardware"});
  const std::string asks =
      xid(154, "GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)");
  log(asks);
  expect(doctor(), 1, {"xid.secondary"}, {"Action: reboot"});
  log(asks + xid(154, "GPU recovery action changed from 0x2 (Node Reboot Required) to 0x0 (None)"));
  expect_healthy();
  log(xid(119) + "[  950.0] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  990.10.01\n");
  expect(doctor(), 0, {"xid.driver"}, {"reloaded since then"});
}

TEST_F(DoctorHealth, OnlyThisBootsXidsCount) {
  log(xid(79) + "[    0.000000] Linux version 6.8.0\n");
  expect(doctor(), 0, {}, {"1 from earlier boots ignored"});
  log(xid(79) + "[    2.500000] usb 1-1: new device\n");
  expect_healthy();
  // 2025-06-01, at noon.
  write("/proc/stat", "cpu 1\nbtime 1748779200\n");
  log("2025-06-01T13:59:00.1+02:00 node kernel: " + xid(79));
  expect_healthy();
  log("2025-06-01T14:01:00.1+02:00 node kernel: " + xid(79));
  expect(doctor(), 1, {"gpu.lost"});
  fs::rename(path("/var/log/kern.log"), path("/var/log/kern.log.1"));
  log("");
  expect(doctor(), 1, {"gpu.lost"});
  write("/proc/stat", "btime 99999999999\n");
  expect(doctor(), 0, {}, {"Xids were not checked", "not written since this boot"});
}

TEST_F(DoctorHealth, EachOfTheFourLogsIsReadAndAProgramsQuoteIsNoXid) {
  for (const char* name : {"dmesg", "syslog", "messages"}) {
    start_again();
    write(std::string("/var/log/") + name, "Jun  1 12:00:00 node sudo[9]: COMMAND=grep " + xid(79));
    expect_healthy();
    write(std::string("/var/log/") + name, "Jun  1 12:00:00 node kernel: " + xid(79) +
                                               "Jun  1 12:00:01 node app[3]: Linux version 6\n");
    expect(doctor(), 1, {"gpu.lost"});
  }
}

TEST_F(DoctorHealth, AGigabyteOfLogIsReadInBoundedMemory) {
  // Nine tenths of it are one line without an end, which takes no room on disk.
  std::string lines;
  for (int i = 0; i < 20'000; ++i)
    lines += fmt::format("[  900.0] NVRM: Xid (PCI:{:04x}:10:00): 13, flood\n", i);
  log(lines);
  fs::resize_file(path("/var/log/kern.log"), std::uintmax_t{1} << 30U);
  std::ofstream(path("/var/log/kern.log"), std::ios::app) << '\n' << xid(79);
  expect(doctor(), 1, {"gpu.lost"});
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  // In KiB. Under the sanitizers, freed memory is kept for a while.
  EXPECT_LT(used.ru_maxrss, 500'000);
}

TEST_F(DoctorHealth, ALinkAsNarrowAsItsSlotIsHealthyAndANarrowerOneIsNot) {
  write(gpu_folder(0) + "/current_link_width", "8");
  expect(doctor(), 0, {"link.degraded"}, {"8 lanes; both ends support 16"});
  write(port_folder(0) + "/max_link_width", "8");
  expect_healthy();
}

TEST_F(DoctorHealth, AerErrorsCountAtThePortAboveToo) {
  write(gpu_folder(0) + "/aer_dev_correctable", "Bad TLP 12\nTOTAL_ERR_COR 12\n");
  expect_healthy();
  write(gpu_folder(0) + "/aer_dev_correctable", "Bad TLP 20000\nTOTAL_ERR_COR 20000\n");
  expect(doctor(), 0, {"health.pcie_errors"});
  write(port_folder(0) + "/aer_dev_fatal", "Surprise Down Error 1\nTOTAL_ERR_FATAL 1\n");
  expect(doctor(), 1, {"health.pcie_fatal"});
}

TEST_F(DoctorHealth, AcsAndTheIommuWarnOnBareMetalWithPeers) {
  const std::string upstream = port_folder(0) + "/0000:02:00.0";
  const std::string downstream = upstream + "/0000:03:00.0";
  const std::string gpu = downstream + "/" + bus_id(0);
  add_device(upstream, "0x1000", "0x060400");
  add_device(downstream, "0x1000", "0x060400");
  add_device(gpu, "0x10de", "0x030200");
  std::string configuration(4096, '\0');
  configuration.replace(0x100, 4, "\x01\x00\x01\x14", 4);
  configuration.replace(0x140, 8, "\x0d\x00\x01\x00\x1f\x00\x1d\x00", 8);
  write(downstream + "/config", configuration);
  write(gpu + "/iommu_group/type", "DMA-FQ\n");
  expect_healthy();
  add_gpu(1);
  expect(doctor(), 0, {"health.acs_on", "health.iommu_on"},
         {"the port 0000:03:00.0, upstream of 0000:10:00.0"});
  write("/proc/cpuinfo", "flags\t: fpu hypervisor\n");
  expect_healthy();
  remove("/proc/cpuinfo");
  write(gpu + "/iommu_group/type", "identity\n");
  write(downstream + "/config", configuration.substr(0, 64));
  expect(doctor(), 0, {}, {"ACS settings are unknown"});
  configuration[0x146] = 0;
  write(downstream + "/config", configuration);
  expect_healthy();
}

TEST_F(DoctorHealth, InfinibandPortsThatAreDownOrSlow) {
  add_port("mlx5_0", "4: ACTIVE", "400 Gb/sec (4X NDR)");
  add_port("mlx5_1", "1: DOWN", "10 Gb/sec (4X SDR)", "3: Disabled");
  expect(doctor(), 0, {"health.infiniband_down"}, {"mlx5_1/1 is DOWN, Disabled"});
  write("/sys/class/infiniband/mlx5_1/board_id", "AN_UNUSED_MODEL");
  expect_healthy();
  remove("/sys/class/infiniband/mlx5_1");
  add_port("mlx5_1", "1: DOWN", "10 Gb/sec (4X SDR)", "2: Polling");
  expect(doctor(), 0, {"health.infiniband_down"}, {"mlx5_1/1 is DOWN, Polling"});
  add_port("mlx5_1", "4: ACTIVE", "200 Gb/sec (2X NDR)");
  expect(doctor(), 0, {"health.infiniband_slow"}, {"200 Gb/s, 2X"});
  write("/sys/class/infiniband/mlx5_1/board_id", "ANOTHER_MODEL");
  expect_healthy();
}

TEST_F(DoctorHealth, EveryRealKernelLogIsReadRightly) {
  if (!fs::exists(field_data)) GTEST_SKIP() << "The field data is not at " << field_data;
  struct Expected {
    int exit_code;
    Strings causes;
    std::string words;
  };
  const std::map<std::string, Expected> logs{
      {"api-mismatch-journal",
       {0, {"driver.mismatch_logged"}, "367.44, but this kernel module has the version 367.35"}},
      {"api-mismatch-rsyslog",
       {0,
        {"driver.mismatch_logged"},
        "535.54.03, but this kernel module has the version 530.30.02"}},
      {"fabricmanager-sxid12028", {0, {"xid.switch"}, "non-fatal error 12028"}},
      {"fabricmanager-version-mismatch",
       {1, {"driver.fabric_manager_mismatch"}, "Fabric Manager is version 530.30.02"}},
      {"fallen-off-bus-no-xid", {1, {"gpu.lost"}, "0000:01:00.0"}},
      {"no-gpu-fault", {0, {}, "PASS"}},
      {"nouveau-probe-and-nvidia-384", {0, {}, "PASS"}},
      {"peermem-invalid-context", {0, {}, "nvidia-peermem logged an error"}},
      {"probe-not-called", {1, {"driver.nouveau"}, "not called for 3 device(s)"}},
      {"xid119-gsp-timeout", {1, {"xid.driver"}, "Xid 119 on 0000:9b:00.0"}},
      {"xid13-syslog-430", {0, {}, "Xid 13 on 0000:03:00.0"}},
      {"xid63-row-remap", {0, {"xid.hardware"}, "Xid 63 on 0000:10:1c.0"}},
      {"xid79-after-pcie-aer", {1, {"gpu.lost"}, "Xid 79 on 0000:02:00.0"}},
      {"xid79-with-sxid20034", {1, {"gpu.lost"}, "20034, Fatal"}}};
  for (const auto& file : fs::directory_iterator(std::string(field_data) + "kernel-logs")) {
    SCOPED_TRACE(file.path());
    start_again();
    if (file.path().stem() == "probe-not-called") unload_module();
    log(read_file(file.path()));
    const Expected& expected = logs.at(file.path().stem());
    expect(doctor(), expected.exit_code, expected.causes, {expected.words});
  }
}

TEST_F(DoctorHealth, EveryRealProcFileIsReadRightly) {
  if (!fs::exists(field_data)) GTEST_SKIP() << "The field data is not at " << field_data;
  const std::map<std::string, std::string> gpus{
      {"384", "GeForce GTX 1080 Ti 0000:10:00.0 GPU-00000000-0000-4000-8000-00000000004f"},
      {"440", "GeForce RTX 2080 Ti"},
      {"510", "Quadro K2200"}};
  for (const auto& file : fs::directory_iterator(std::string(field_data) + "proc-driver-version")) {
    SCOPED_TRACE(file.path());
    const Strings name = split(file.path().stem().string(), '-');
    const bool of_gpu = name[0] == "gpu";
    start_again(of_gpu ? made_up_driver : name[1]);
    write(of_gpu ? "/proc/driver/nvidia/gpus/" + bus_id(0) + "/information"
                 : "/proc/driver/nvidia/version",
          read_file(file.path()));
    expect(doctor("--skip driver.lifetime,driver.nvml_symbols"), 0, {},
           {of_gpu ? gpus.at(name[2]) : "driver " + name[1]});
    EXPECT_EQ(result().node.system.module.open, name[0] == "open");
  }
}

TEST_F(DoctorHealth, AnXidThatAnotherNamesAsItsCauseCounts) {
  log(xid(45, "pid=1, name=python, channel 0x00000004 caused by previous Xid 149"));
  expect(doctor(), 1, {"xid.hardware"}, {"Xid 149"});
}

TEST_F(DoctorHealth, SwitchErrorsWithoutAMarkOfGravityAreJudgedByTheirCode) {
  const auto sxid = [](int code, const char* text) {
    return fmt::format("[ 9.0] nvidia-nvswitch0: SXid (PCI:0000:05:00.0): {}, {}\n", code, text);
  };
  log(sxid(10004, "Thermal Slowdown Engaged"));
  expect(doctor(), 0, {"xid.switch"});
  log(sxid(10004, "Thermal Slowdown Engaged") + sxid(10005, "Thermal slowdown Disengaged"));
  expect(doctor(), 0, {});
  log(sxid(10006, "TSENSE OVERT Threshold reached"));
  expect(doctor(), 1, {"xid.switch_fatal"}, {"Action: inspect"});
  log(sxid(26006, "SOE HALTED"));
  expect(doctor(), 1, {"xid.switch_fatal"});
}

TEST_F(DoctorHealth, FabricManagersLogIsInTheNodesOwnTimeAndItsRestartClearsIt) {
  constexpr std::time_t ten_minutes = 600;
  const std::time_t boot = std::time(nullptr) - ten_minutes;
  write("/proc/stat", fmt::format("btime {}\n", boot));
  write("/proc/uptime", "600.00 1.00\n");
  const auto log_at = [&](std::time_t when, const std::string& more = {}) {
    std::tm parts{};
    std::array<char, 32> date{};
    ASSERT_GT(std::strftime(date.data(), date.size(), "%b %d %Y %T", gmtime_r(&when, &parts)), 0U);
    const std::string stamp = fmt::format("[{}] ", date.data());
    write("/var/log/fabricmanager.log",
          stamp +
              "[ERROR] [tid 1] detected NVSwitch fatal error 20034 on fid 0 on NVSwitch pci bus id "
              "00000000:86:00.0 physical id 3 port 33\n" +
              (more.empty() ? "" : stamp + more));
  };
  write("/etc/timezone", "Etc/UTC\n");
  link("/etc/localtime", "/usr/share/zoneinfo/Etc/UTC");
  log_at(boot - (std::time_t{11} * 3600));
  expect_healthy();
  log_at(boot + 60);
  expect(doctor(), 1, {"xid.switch_fatal"});
  log_at(boot + 60,
         "[INFO] [tid 2] Fabric Manager version 990.10.01 is running with the following "
         "configuration options\n");
  expect_healthy();
}

TEST_F(DoctorHealth, AnInfinibandLinkThatKeepsGoingDownWarns) {
  add_port("mlx5_0", "4: ACTIVE", "400 Gb/sec (4X NDR)");
  write("/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed", "1");
  expect_healthy();
  write("/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed", "40");
  expect(doctor(), 0, {"health.infiniband_errors"}, {"mlx5_0/1: link_downed 40"});
}

}  // namespace
}  // namespace gpuvet
