#include <sys/stat.h>

#include "tests/support/node_tree.hpp"

/// The driver's faults, each beside its healthy twin, in made-up trees.
namespace gpuvet {
namespace {

using DoctorDriver = NodeTree;

constexpr const char* any_age = "--skip driver.lifetime,driver.nvml_symbols";
constexpr const char* secure_boot =
    "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";

TEST_F(DoctorDriver, AHealthyTreePassesSaysThatItIsOneAndLeavesNoFile) {
  expect(doctor("--expect-gpus 1"), 0, {},
         {"made-up,", "from files alone", "GPU-00000000-made-up"});
  std::filesystem::remove(folder().path("r.json"));
  EXPECT_EQ(shell("GPUVET_WORKER=absent gpuvet doctor --root root").code, 0);
  EXPECT_THAT(folder().names(), ElementsAre("root"));
  expect(doctor("--expect-gpus 2"), 1, {"inventory.gpu_count"});
}

TEST_F(DoctorDriver, AStoredResultIsJudgedAgainToTheSame) {
  install_libraries("991.20.02");
  EXPECT_EQ(doctor().code, 1);
  EXPECT_EQ(shell("gpuvet judge r.json --format json").out, folder().read("r.json"));
}

TEST_F(DoctorDriver, AWrongCallIsRefused) {
  write("/job.sh", "#!/bin/sh\n");
  for (const auto& [options, message] : std::map<std::string, std::string>{
           {"--root absent", "--root absent: No such file"},
           {"--root root/etc", "it has no proc and sys, or they are empty"},
           {"--root ''", "--root"},
           {"--root root --app /absent", "--app /absent: there is no such file under --root"},
           {"--root root --app /job.sh", "give its Python interpreter"},
           {"--root root --only 'bandwidth.*'", "matches no check"},
           {"--root root -o no/r.json", "no/r.json: cannot be written"}}) {
    const Outcome outcome = shell("gpuvet doctor " + options);
    EXPECT_EQ(outcome.code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(DoctorDriver, ARebootIsToldFromARepair) {
  install_libraries("991.20.02");
  expect(doctor(), 1, {"driver.packages_mixed"},
         {"Action: repair packages", "module on disk 990.10.01"});
  install_module("991.20.02");
  expect(doctor(), 1, {"driver.reboot_needed"},
         {"Action: reboot", "991.20.02, but 990.10.01 is still loaded"});
  write("/proc/stat", "btime 99999999999\n");
  expect(doctor(), 1, {"driver.stale_initramfs"});
  remove("/lib/modules");
  expect(doctor(), 1, {"driver.mismatch"}, {"module on disk: unknown"});
}

TEST_F(DoctorDriver, OnlyTheLastPartOfAVersionMayDiffer) {
  install_library("libnvidia-ml", "990.10.02", libraries_folder);
  expect(doctor(), 1, {"driver.packages_mixed"});
  start_again();
  install_module("990.10.02");
  expect(doctor(), 0, {"driver.packages_mixed"}, {"The next boot will load"});
}

TEST_F(DoctorDriver, ACompressedModulesVersionIsRead) {
  for (const auto& [packer, ending] :
       {std::pair("xz", "xz"), std::pair("gzip", "gz"), std::pair("zstd -q --rm", "zst")}) {
    start_again();
    install_libraries("991.20.02");
    install_module("991.20.02");
    if (shell(fmt::format("cd '{}' && {} *.ko && sed -i 's/\\.ko/.ko.{}/g' ../../modules.dep",
                          path(modules_folder), packer, ending))
            .code != 0) {
      GTEST_SKIP() << packer << " is not installed.";
    }
    expect(doctor(), 1, {"driver.reboot_needed"}, {std::string("nvidia.ko.") + ending});
  }
}

TEST_F(DoctorDriver, AToolkitsOlderLibrariesAndAMissingUvmAreBothNamed) {
  start_again("410.93");
  expect_healthy(any_age);
  install_libraries("410.48", "/opt/toolkit/lib");
  write("/proc/modules", "nvidia 1 0 - Live\n");
  remove("/dev/nvidia-uvm");
  expect(doctor(any_age, "LD_LIBRARY_PATH=/opt/toolkit/lib"), 1,
         {"driver.library_shadowed", "driver.uvm_missing"},
         {"/opt/toolkit/lib/libcuda.so.410.48", "libcuda.so.410.93", "loaded module 410.93",
          "nvidia-uvm"});
  write("/usr/bin/nvidia-modprobe", "", 04755);
  expect_healthy(any_age);
  remove(std::string(modules_folder) + "/nvidia-uvm.ko");
  expect(doctor(any_age), 1, {"driver.uvm_missing"}, {"its file is not in the same folder as"});
}

TEST_F(DoctorDriver, AStubCountsOnlyOnTheSearchPath) {
  write("/usr/local/cuda/lib64/stubs/libcuda.so", "\177ELF\2");
  link("/build/lib/libcuda.so.1", "/usr/local/cuda/lib64/stubs/libcuda.so");
  expect_healthy();
  // Most programs ask for libcuda.so.1, which the toolkit's own folder lacks.
  expect(doctor("", "LD_LIBRARY_PATH=/usr/local/cuda/lib64/stubs"), 0, {"driver.stub_on_path"},
         {"Action: change setting"});
  expect(doctor("", "LD_LIBRARY_PATH=/absent:/build/lib"), 1, {"driver.stub"},
         {"-> /usr/local/cuda/lib64/stubs/libcuda.so", "the entry /build/lib of LD_LIBRARY_PATH",
          "it shadows /usr/lib/x86_64-linux-gnu/libcuda.so.1"});
  write("/etc/ld.so.conf.d/build.conf", "# made up\n/build/lib\n");
  expect(doctor(), 1, {"driver.stub"}, {"comes from /etc/ld.so.conf.d/build.conf"});
}

TEST_F(DoctorDriver, ACopiedStubIsKnownByItsContents) {
  if (!std::filesystem::exists(TOOLKIT_STUB)) GTEST_SKIP() << "This toolkit has no stub libcuda.";
  write("/build/libcuda.so.1", read_file(TOOLKIT_STUB));
  expect(doctor("", "LD_LIBRARY_PATH=/build"), 1, {"driver.stub"});
  write("/other/libnvidia-ml.so.1", "\177ELF\2 libnvidia-ml.so in GDK package is a stub library");
  expect(doctor("", "LD_LIBRARY_PATH=/other"), 0, {"driver.no_nvml"}, {"it is a stub"});
}

TEST_F(DoctorDriver, TheLoaderSkipsA32BitLibraryAndStopsAtAnEmptyOne) {
  write("/opt/lib/libcuda.so.1", "\177ELF\1");
  expect_healthy("", "LD_LIBRARY_PATH=/opt/lib");
  write("/opt/lib/libcuda.so.1", "");
  expect(doctor("", "LD_LIBRARY_PATH=/opt/lib"), 1, {"driver.library_damaged"});
}

TEST_F(DoctorDriver, ALibraryThatIsAbsentIsToldFromOneOffThePathAndFromAContainer) {
  remove(libraries_folder);
  expect(doctor(), 1, {"driver.missing"});
  write("/.dockerenv", "");
  expect(doctor(), 1, {"driver.container_without_gpu"});
  install_libraries(made_up_driver, "/usr/local/nvidia/lib64");
  expect(doctor(), 1, {"driver.not_on_path"});
}

TEST_F(DoctorDriver, ForwardCompatibilityIsRightOnlyNewerAndOnADataCentreGpu) {
  const char* with_compat = "LD_LIBRARY_PATH=/usr/local/cuda/compat";
  install_library("libcuda", "995.01.01", "/usr/local/cuda/compat");
  expect(doctor("", with_compat), 0, {}, {"Forward compatibility is in use"});
  install_library("libnvidia-ptxjitcompiler", made_up_driver, libraries_folder);
  expect(doctor("", with_compat), 0, {"driver.ptx_compiler"});
  add_gpu(0, "NVIDIA GeForce Made-up");
  expect(doctor("", with_compat), 1, {"driver.compat_unsupported"});
  install_library("libcuda", "985.01.01", "/usr/local/cuda/compat");
  expect(doctor("", with_compat), 1, {"driver.compat_stale"});
  expect_healthy();
}

TEST_F(DoctorDriver, AModuleThatWasNotBuiltComesWithItsLog) {
  start_again("410.92");
  unload_module();
  remove(modules_folder);
  install_module("410.92", "4.15.0-20-generic");
  write("/var/lib/dkms/nvidia/410.92/build/make.log",
        "CC nv.o\nnv-linux.h:1:9: error: implicit declaration of function\n");
  write("/var/log/nvidia-installer.log", "ERROR: Failed to run dkms build\n");
  expect(doctor(any_age), 1, {"driver.module_not_built"},
         {made_up_kernel, "there is one for 4.15.0-20-generic",
          "make.log: nv-linux.h:1:9: error: implicit", "nvidia-installer.log: ERROR"});
}

TEST_F(DoctorDriver, ANewerKernelWithoutTheModuleWarns) {
  write("/lib/modules/6.8.0-9-generic/kernel/x.ko", "");
  write("/lib/modules/6.8.0-200-generic/left-over", "");
  expect_healthy();
  write("/lib/modules/6.8.0-100-generic/kernel/x.ko", "");
  expect(doctor(), 0, {"driver.next_kernel"}, {"6.8.0-100-generic"});
}

TEST_F(DoctorDriver, AModuleThatIsNotLoadedHasItsReason) {
  write(secure_boot, std::string("\6\0\0\0\1", 5));
  expect_healthy();
  unload_module();
  expect(doctor(), 1, {"driver.secure_boot"}, {"no signature"});
  write(std::string(modules_folder) + "/nvidia.ko",
        module_bytes(made_up_driver) + "~Module signature appended~\n");
  expect(doctor(), 1, {"driver.module_not_loaded"});
  log("[ 5.0] Loading of module with unavailable key is rejected\n");
  expect(doctor(), 1, {"driver.secure_boot"}, {"not enrolled"});
  write(secure_boot, std::string("\6\0\0\0\0", 5));
  write("/etc/modprobe.d/off.conf", "blacklist nvidiafb\nblacklist  nvidia\n");
  expect(doctor(), 1, {"driver.module_barred"}, {"off.conf: blacklist nvidia"});
  remove("/etc/modprobe.d");
  write(gpu_folder(0) + "/device", "0x1db6\n");
  expect(doctor(), 1, {"driver.gpu_unsupported"}, {"a Volta GPU, whose last driver is R580"});
  remove(modules_folder);
  remove(libraries_folder);
  expect(doctor(), 1, {"driver.missing"});
  remove("/sys/bus/pci/devices/" + bus_id(0));
  expect(doctor(), 1, {"driver.no_gpu"});
}

TEST_F(DoctorDriver, AnotherDriverOnTheGpuIsTheOneCause) {
  unload_module();
  link(gpu_folder(0) + "/driver", "../nouveau");
  expect(doctor(), 1, {"driver.nouveau"}, {bus_id(0)});
  link(gpu_folder(0) + "/driver", "../vfio-pci");
  expect(doctor(), 1, {"driver.vfio"});
}

TEST_F(DoctorDriver, AGpuOnTheBusThatTheDriverLacksIsNamed) {
  add_gpu(1);
  expect_healthy("--expect-gpus 2");
  log("[ 9.0] NVRM: GPU 0000:11:00.0: RmInitAdapter failed! (0x23:0x65:1426)\n");
  expect(doctor(), 1, {"driver.adapter_failed"}, {"at 0000:11:00.0"});
  log("[ 9.0] NVRM: GPU 0000:11:00.0: RmInitAdapter failed!\n[ 20.0] NVRM: loading NVIDIA UNIX\n");
  expect(doctor(), 0, {"driver.adapter_failed"});
  log("");
  remove("/proc/driver/nvidia/gpus/" + bus_id(1));
  link(gpu_folder(1) + "/driver", "../vfio-pci");
  expect(doctor(), 0, {"driver.vfio"});
  remove(gpu_folder(1) + "/driver");
  expect(doctor(), 1, {"driver.gpu_unbound"});
  log("[ 9.0] NVRM: The NVIDIA GPU 0000:11:00.0\n NVRM: (PCI ID: 10de:2330) installed in this "
      "system has\n NVRM: fallen off the bus\n");
  expect(doctor(), 1, {"gpu.lost"}, {"0000:11:00.0"});
}

TEST_F(DoctorDriver, FirmwareMustBeTheModulesOwn) {
  add_gpu(0, "Made-up GPU", "GPU Firmware: \t 990.10.01\n");
  write("/lib/firmware/nvidia/990.10.01/gsp_ga10x.bin", "");
  expect_healthy();
  add_gpu(0, "Made-up GPU", "GPU Firmware: \t 985.01.01\n");
  expect(doctor(), 1, {"driver.firmware"});
  add_gpu(0, "Made-up GPU", "GPU Firmware: \t N/A\n");
  std::filesystem::rename(path("/lib/firmware/nvidia/990.10.01"),
                          path("/lib/firmware/nvidia/985.01.01"));
  expect(doctor(), 0, {"driver.firmware"});
  write("/proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  990.10.01  Release Build\n");
  expect(doctor(), 1, {"driver.firmware"});
}

TEST_F(DoctorDriver, DeviceNodesMustExistAndBeOpenToUsers) {
  write("/dev/nvidiactl", "", 0600);
  expect(doctor(), 0, {"driver.device_denied"}, {"/dev/nvidiactl: mode 0600"});
  start_again();
  remove("/dev/nvidia0");
  expect(doctor(), 1, {"driver.device_node"}, {"/dev/nvidia0: missing"});
  write("/usr/bin/nvidia-modprobe", "", 04755);
  expect_healthy();
  remove("/dev/nvidia-uvm");
  write("/dev/nvidia-uvm/x", "");
  expect(doctor(), 1, {"driver.device_node"}, {"it is a folder"});
}

TEST_F(DoctorDriver, FabricManagerIsNeededOnlyWithSwitchesAndAtTheDriversVersion) {
  add_device("/sys/devices/pci0000:00/0000:05:00.0", "0x10de", "0x068000");
  expect(doctor(), 1, {"driver.fabric_not_ready"});
  const auto install = [&](const std::string& version) {
    write("/var/lib/dpkg/status",
          "Package: nvidia-fabricmanager-990\nStatus: install ok installed\nVersion: " + version +
              "-1\n\nPackage: nvidia-fabricmanager-470\nStatus: deinstall ok "
              "config-files\nVersion: 470.42.01-1\n");
  };
  install("990.10.02");
  expect(doctor(), 1, {"driver.fabric_manager_mismatch"},
         {"Fabric Manager is version 990.10.02, but the driver is 990.10.01"});
  install(made_up_driver);
  run_process(700, "nv-fabricmanage");
  expect_healthy();
}

TEST_F(DoctorDriver, CudaVisibleDevicesMustNameGpus) {
  add_gpu(1);
  for (const char* value : {"1,0", "GPU-00000001", "0,-1"})
    expect_healthy("", std::string("CUDA_VISIBLE_DEVICES=") + value);
  for (const char* value : {"", "2", "GPU-ffff", "all"}) {
    expect(doctor("", std::string("CUDA_VISIBLE_DEVICES=") + value), 3, {"driver.gpus_hidden"});
  }
  expect(doctor("", "CUDA_VISIBLE_DEVICES=0,7,1"), 0, {"driver.visible_devices"},
         {"ignores the entry '7'"});
}

TEST_F(DoctorDriver, UnderWslVersionsDifferAndOnlyALinuxLibcudaIsAFault) {
  remove("");
  write("/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2");
  write("/dev/dxg", "");
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"})
    write(std::string("/usr/lib/wsl/lib/") + name, "\177ELF\2");
  write("/etc/ld.so.conf.d/ld.wsl.conf", "/usr/lib/wsl/lib\n");
  expect_healthy();
  install_libraries(made_up_driver);
  expect_healthy();
  expect(doctor("", std::string("LD_LIBRARY_PATH=") + libraries_folder), 1, {"driver.wsl_shadowed"},
         {"it shadows /usr/lib/wsl/lib/libcuda.so.1"});
}

TEST_F(DoctorDriver, AnOldNvmlNamesItsMissingSymbolsAndTheBindingsThatFit) {
  start_again("440.59");
  expect(doctor(), 0, {"driver.end_of_life", "driver.nvml_symbols_missing"},
         {"lacks nvmlDeviceGetComputeRunningProcesses_v2, added in 450.66",
          "work with this driver: nvidia-ml-py 7.352.0 to 11.450.51; pynvml 8.0.1 to 8.0.4"});
  write("/env/bin/python3", "", 0755);
  write("/env/lib/python3.8/site-packages/pynvml-11.4.1.dist-info/METADATA", "");
  expect(doctor(std::string(any_age) + " --app /env/bin/python3"), 1, {"app.binding_too_new"},
         {"pynvml 11.4.1 calls"});
  std::filesystem::rename(path("/env/lib/python3.8/site-packages/pynvml-11.4.1.dist-info"),
                          path("/env/lib/python3.8/site-packages/pynvml-8.0.4.dist-info"));
  expect_healthy(std::string(any_age) + " --app /env/bin/python3");
}

TEST_F(DoctorDriver, AContainerThatHidesThingsIsHealthyAndSaysWhatItCouldNotRead) {
  for (const char* hidden : {"/sys", "/var/log", "/lib/modules", "/proc/modules"}) remove(hidden);
  write("/.dockerenv", "");
  expect(doctor(), 0, {},
         {"Xids were not checked", "/sys/bus/pci: it is hidden", "the host's processes"});
  folder().write("site.json", R"({"required_checks": ["health.xid", "memory.sweep"]})");
  expect(doctor("--policy site.json"), 3, {"policy.required_check"});
}

TEST_F(DoctorDriver, NoLinkLeadsOutOfTheRoot) {
  folder().write("outside/libcuda.so.1", "");
  link("/a", folder().path("outside"));
  link("/b", "../outside");
  link("/loop", "/loop");
  expect_healthy("", "LD_LIBRARY_PATH=/a:/b:/../outside:/loop");
}

TEST_F(DoctorDriver, ADriverFileThatBlocksIsAHangAndEndsOnTime) {
  log("[ 9.0] NVRM: Xid (PCI:0000:10:00): 119, pid=1, Timeout\n");
  remove("/proc/driver/nvidia/version");
  ASSERT_EQ(mkfifo(path("/proc/driver/nvidia/version").c_str(), 0600), 0);
  const Outcome outcome = doctor("--timeout-scale 0.05");
  expect(outcome, 1, {"driver.hang"}, {"driver_files", "): 119"});
  EXPECT_LT(outcome.seconds, 4);
}

}  // namespace
}  // namespace gpuvet
