#include "tests/support/node_tree.hpp"

/// Profilers and the program of --app, in made-up trees.
namespace gpuvet {
namespace {

class DoctorSoftware : public NodeTree {
 protected:
  DoctorSoftware() { folder().write("profiling.json", R"({"required_checks": ["profiling.*"]})"); }

  /// The source of a library with one container of device code. Kind 1 is PTX, and 2 machine code.
  static std::string with_device_code(int kind, int architecture, int ptx_major = 0) {
    return fmt::format(R"(__attribute__((section(".nv_fatbin"))) const unsigned code[] =
        {{0xBA55ED50, 0x100001, 32, 0, {}, 32, 0, 0, 0, 0, {} << 16, {}}};)",
                       kind, ptx_major, architecture);
  }

  void install_pytorch(const std::string& cuda) const {
    write("/env/bin/python", "", 0755);
    write(std::string(torch) + "/version.py",
          "__all__ = ['cuda']\n__version__ = '2.1.0'\ncuda: Optional[str] = " + cuda + "\n");
  }

  [[nodiscard]] Outcome examine(const std::string& program, const std::string& before = {}) const {
    return doctor("--skip driver.lifetime --app " + program, before);
  }

  static constexpr const char* torch = "/env/lib/python3.11/site-packages/torch";
  static constexpr const char* required = "--policy profiling.json";
};

TEST_F(DoctorSoftware, RestrictedProfilingFailsOnlyWhereThePolicyRequiresIt) {
  write("/proc/driver/nvidia/params", "RmProfilingAdminOnly: 1\n");
  expect(doctor(), 0, {}, {"RmProfilingAdminOnly", "NVreg_RestrictProfilingToAdminUsers=0"});
  write("/usr/bin/ncu", "", 0755);
  expect(doctor(required), 1, {"profiling.restricted"});
  write("/proc/driver/nvidia/params", "RmProfilingAdminOnly: 0\n");
  expect_healthy(required);
}

TEST_F(DoctorSoftware, WhoHoldsTheCountersIsNamedWithHowToPauseIt) {
  run_process(4242, "nv-hostengine");
  expect(doctor(), 0, {}, {"nv-hostengine (pid 4242)", "dcgmi profile --pause"});
  run_process(77, "ncu");
  expect(doctor(), 0, {"profiling.counters_in_use"}, {"ncu (pid 77)"});
  write("/proc/77/status", "Name:\tncu\nState:\tZ (zombie)\n");
  expect_healthy();
}

TEST_F(DoctorSoftware, LeftoversAndAnIdleMpsServerAreHealthyAndAnUnwritableLockIsNot) {
  write("/tmp/nvidia/nsight_compute/lock.made-up", "", 0666);
  write("/tmp/nsight-compute-lock", "");
  write("/tmp/nvidia-mps/control", "");
  run_process(90, "nvidia-cuda-mps");
  expect_healthy();
  write("/tmp/nvidia/nsight_compute/lock.made-up", "", 0444);
  expect(doctor(), 0, {"profiling.lock_unwritable"}, {"lock.made-up: mode 0444"});
  write("/usr/bin/ncu", "", 0755);
  expect(doctor(required), 1, {"profiling.lock_unwritable"});
}

TEST_F(DoctorSoftware, AnOldNsysThatNeedsAPrivateSymbolAndHidesANewerOne) {
  const std::string old = "/usr/lib/nsight-systems-2021.3.2/target-linux-x64";
  const std::string libc = std::string(libraries_folder) + "/libc.so.6";
  folder().write("versions", "GLIBC_PRIVATE { global: *; };");
  compile(libc, "void __libc_dlsym() {} void other() {}",
          "-Wl,--version-script=versions,-soname,libc.so.6");
  compile(old + "/libToolsInjection.so", "void __libc_dlsym(); void f() { __libc_dlsym(); }",
          "'" + path(libc) + "'");
  write(old + "/nsys", "", 0755);
  link("/usr/bin/nsys", old + "/nsys");
  link("/bin", "usr/bin");
  const std::string paths = "PATH=$PATH:/usr/bin:/bin:/opt/cuda/bin";
  expect_healthy("", paths);
  write("/opt/cuda/bin/nsys", "", 0755);
  write("/opt/cuda/nsight-systems-2025.3.1/target-linux-x64/nsys", "", 0755);
  expect(doctor("", paths), 0, {"profiling.tool_shadowed"});
  expect_healthy("", "PATH=/opt/cuda/bin:$PATH");
  compile(libc, "void other() {}", "-Wl,--version-script=versions");
  expect(doctor("", paths), 0, {"profiling.tool_broken"},
         {"first on PATH: /usr/bin/nsys", "version 2021.3.2",
          "shadowed: /opt/cuda/bin/nsys, version 2025.3.1", "__libc_dlsym@GLIBC_PRIVATE"});
}

TEST_F(DoctorSoftware, AnOldNvccOrNcuThatHidesANewerOne) {
  for (const auto& [older, newer] :
       {std::pair("/cuda-11.8/bin/nvcc", "/cuda-12.4/bin/nvcc"),
        std::pair("/nsight-compute/2021.1.0/ncu", "/nsight-compute/2025.3.1/ncu")}) {
    start_again();
    write(older, "", 0755);
    write(newer, "", 0755);
    const auto in = [](const char* program) {
      return std::filesystem::path(program).parent_path().string();
    };
    expect(doctor("", fmt::format("PATH={}:{}:$PATH", in(older), in(newer))), 0,
           {"profiling.tool_shadowed"}, {older, newer});
    expect_healthy("", fmt::format("PATH={}:{}:$PATH", in(newer), in(older)));
  }
}

TEST_F(DoctorSoftware, NvprofOnAGpuThatItCannotProfile) {
  write("/usr/bin/nvprof", "", 0755);
  expect(doctor(), 0, {"profiling.nvprof_unsupported"},
         {"cannot profile a GPU of compute capability 9.0"});
  write(gpu_folder(0) + "/device", "0x1db6\n");
  expect_healthy();
}

TEST_F(DoctorSoftware, PyTorchWithoutCudaForANewerDriverOrForAnotherGpu) {
  start_again("535.104.05");
  install_pytorch("None");
  expect(examine("/env/bin/python"), 1, {"app.no_cuda"}, {"PyTorch 2.1.0 was built without CUDA"});
  install_pytorch("'13.0'");
  expect(examine("/env/bin/python"), 1, {"app.driver_too_old"},
         {"built for CUDA 13.0", "supports CUDA 12.2", "driver 580 or later"});
  install_pytorch("'12.8'");
  const std::string library = std::string(torch) + "/lib/libtorch_cuda.so";
  compile(library, with_device_code(2, 90));
  expect(examine("python", "PATH=/env/bin:$PATH"), 0, {},
         {"it would load /usr/lib/x86_64-linux-gnu/libcuda.so.1"});
  compile(library, with_device_code(2, 80));
  expect(examine("/env/bin/python"), 0, {"app.no_code"}, {"machine code: 8.0"});
  compile(library, with_device_code(1, 80));
  expect(examine("/env/bin/python"), 0, {"app.no_code"}, {"the PTX needs a driver for CUDA 12.8"});
  install_pytorch("'12.1'");
  expect(examine("/env/bin/python"), 0, {"app.ptx_only"});
  remove(torch);
  expect(examine("/env/bin/python"), 3, {"app.nothing_known"});
}

TEST_F(DoctorSoftware, CaffeIsFollowedIntoTheLibraryThatItNeeds) {
  start_again("535.104.05");
  write("/env/bin/python", "", 0755);
  compile("/env/lib/libcaffe.so.1", "int cpu_only;", "-Wl,-soname,libcaffe.so.1");
  compile("/env/lib/python3.8/site-packages/caffe/_caffe.so", "",
          "root/env/lib/libcaffe.so.1 '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../..'");
  expect(examine("/env/bin/python"), 1, {"app.no_cuda"}, {"Caffe was built without CUDA"});
  compile("/env/lib/libcudart.so.12", "", "-Wl,-soname,libcudart.so.12");
  compile("/env/lib/libcaffe.so.1", with_device_code(2, 90), "root/env/lib/libcudart.so.12");
  expect(examine("/env/bin/python"), 1, {"app.library_missing"}, {"libcudart.so.12"});
  expect(examine("/env/bin/python", "LD_LIBRARY_PATH=/env/lib"), 0, {},
         {"Caffe's libcaffe.so.1, built for CUDA 12."});
  compile("/env/lib/libcaffe.so.1", with_device_code(1, 80, 9));
  expect(examine("/env/lib/libcaffe.so.1"), 1, {"app.driver_too_old"}, {"built for CUDA 13.0"});
}

TEST_F(DoctorSoftware, AProgramsRpathComesBeforeTheVariableAndItsRunpathAfter) {
  write("/cuda/stubs/libcuda.so.1", "\177ELF\2");
  const std::string variable = std::string("LD_LIBRARY_PATH=") + libraries_folder;
  compile("/program", with_device_code(2, 90), "-Wl,--disable-new-dtags,-rpath,/cuda/stubs");
  expect(examine("/program", variable), 1, {"app.wrong_libcuda"},
         {"a stub libcuda", "from the program's RPATH"});
  compile("/program", with_device_code(2, 90), "-Wl,--enable-new-dtags,-rpath,/cuda/stubs");
  expect(examine("/program", variable), 0, {});
  expect(examine("/program"), 1, {"app.wrong_libcuda"}, {"RUNPATH"});
}

}  // namespace
}  // namespace gpuvet
