#pragma once

#include <fmt/format.h>
#include <sys/stat.h>

#include "tests/support/causes.hpp"
#include "tests/support/shell.hpp"

/// A made-up node's files, for `doctor --root`.
namespace gpuvet {

/// Of a branch that will never reach its end of life, and that is newer than all the data.
inline constexpr const char* made_up_driver = "990.10.01";
inline constexpr const char* libraries_folder = "/usr/lib/x86_64-linux-gnu";
inline constexpr const char* made_up_kernel = "6.8.0-50-generic";
inline constexpr const char* modules_folder = "/lib/modules/6.8.0-50-generic/updates/dkms";

class NodeTree : public ShellTest {
 protected:
  /// Healthy, with one GPU.
  NodeTree() { start_again(); }

  void start_again(const std::string& driver = made_up_driver) const {
    remove("");
    write("/etc/hostname", "made-up\n");
    write("/proc/sys/kernel/osrelease", made_up_kernel);
    write("/proc/modules", "nvidia_uvm 1 0 - Live\nnvidia 1 1 nvidia_uvm, Live\next4 1 1 - Live\n");
    write("/proc/driver/nvidia/params", "ResmanDebugLevel: 4294967295\nRmProfilingAdminOnly: 0\n");
    write("/var/log/kern.log", "[    0.000000] Linux version 6.8.0-50-generic\n");
    run_process(1, "systemd");
    for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm"}) write(node, "", 0666);
    load_module(driver);
    install_module(driver);
    install_libraries(driver);
    add_gpu(0);
  }

  [[nodiscard]] std::string path(const std::string& inside) const {
    return folder().path("root" + inside);
  }

  void write(const std::string& inside, const std::string& text, unsigned mode = 0644) const {
    folder().write("root" + inside, text);
    chmod(path(inside).c_str(), mode);
  }

  void link(const std::string& inside, const std::string& target) const {
    std::filesystem::create_directories(std::filesystem::path(path(inside)).parent_path());
    remove(inside);
    std::filesystem::create_symlink(target, path(inside));
  }

  void remove(const std::string& inside) const { std::filesystem::remove_all(path(inside)); }

  void load_module(const std::string& version) const {
    write("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  " +
                                             version +
                                             "  Thu Jan  1\nGCC version:  gcc version 12.2.0\n");
  }

  void unload_module() const {
    remove("/proc/driver");
    remove(gpu_folder(0) + "/driver");
    write("/proc/modules", "ext4 1 1 - Live\n");
  }

  static std::string module_bytes(const std::string& version) {
    return std::string("\177ELF\2") + '\0' + "srcversion=123.ABC" + '\0' + "version=" + version +
           '\0';
  }

  void install_module(const std::string& version,
                      const std::string& kernel = made_up_kernel) const {
    for (const char* name : {"nvidia", "nvidia-uvm"}) {
      write(fmt::format("/lib/modules/{}/updates/dkms/{}.ko", kernel, name), module_bytes(version));
    }
    write("/lib/modules/" + kernel + "/modules.dep",
          "kernel/drivers/video/fbdev/nvidia/nvidiafb.ko:\nupdates/dkms/nvidia-uvm.ko: "
          "updates/dkms/nvidia.ko\nupdates/dkms/nvidia.ko:\n");
    write("/lib/modules/" + kernel + "/kernel/drivers/video/fbdev/nvidia/nvidiafb.ko", "");
  }

  void install_library(const std::string& name, const std::string& version,
                       const std::string& place) const {
    const std::string file = fmt::format("{}/{}.so.{}", place, name, version);
    write(file, "\177ELF\2");
    link(fmt::format("{}/{}.so.1", place, name), file);
  }

  void install_libraries(const std::string& version,
                         const std::string& place = libraries_folder) const {
    for (const char* name : {"libcuda", "libnvidia-ml"}) install_library(name, version, place);
  }

  static std::string bus_id(int index) { return fmt::format("0000:{:02x}:00.0", 0x10 + index); }
  static std::string port_folder(int index) {
    return fmt::format("/sys/devices/pci0000:00/0000:00:{:02x}.0", 1 + index);
  }
  static std::string gpu_folder(int index) { return port_folder(index) + "/" + bus_id(index); }

  void add_device(const std::string& place, const std::string& vendor,
                  const std::string& kind) const {
    const std::map<std::string, std::string> files{
        {"vendor", vendor},
        {"class", kind},
        {"max_link_speed", "32.0 GT/s PCIe"},
        {"max_link_width", "16"},
        {"current_link_speed", "2.5 GT/s PCIe"},
        {"current_link_width", "16"},
        {"aer_dev_fatal", "Undefined 0\nTOTAL_ERR_FATAL 0"}};
    for (const auto& [name, text] : files) write(fmt::format("{}/{}", place, name), text + "\n");
    link("/sys/bus/pci/devices/" + place.substr(place.rfind('/') + 1), place);
  }

  /// Its link is idle, at Gen1.
  void add_gpu(int index, const std::string& model = "Made-up GPU",
               const std::string& more = {}) const {
    add_device(port_folder(index), "0x8086", "0x060400");
    add_device(gpu_folder(index), "0x10de", "0x030200");
    write(gpu_folder(index) + "/device", "0x2330\n");
    link(gpu_folder(index) + "/driver", "../../../bus/pci/drivers/nvidia");
    write("/proc/driver/nvidia/gpus/" + bus_id(index) + "/information",
          fmt::format(
              "Model: \t\t {0}\nGPU UUID: \t GPU-0000000{1}-made-up\nDevice Minor: \t {1}\n{2}",
              model, index, more));
    write(fmt::format("/dev/nvidia{}", index), "", 0666);
  }

  void run_process(int pid, const std::string& name) const {
    write(fmt::format("/proc/{}/comm", pid), name + "\n");
  }

  void log(const std::string& lines) const { write("/var/log/kern.log", lines); }

  /// Builds a shared library from C, with these options for the compiler.
  void compile(const std::string& inside, const std::string& source,
               const std::string& options = {}) const {
    write(inside, "");
    folder().write("source.c", source);
    const Outcome built = shell(fmt::format(
        "'{}' -shared -fPIC -nostdlib -w -o '{}' -x c source.c -x none -Wl,--no-as-needed {}",
        COMPILER, path(inside), options));
    ASSERT_EQ(built.code, 0) << built.err;
  }

  /// `before` stands before the command, for variables.
  [[nodiscard]] Outcome doctor(const std::string& options = {},
                               const std::string& before = {}) const {
    return shell(before + " gpuvet doctor --root root -o r.json " + options);
  }

  /// The root causes among the findings of the last result, notes left out.
  [[nodiscard]] Strings causes() const { return causes_in(result()); }

  /// These causes and no other, and each of `words` in the report.
  void expect(const Outcome& outcome, int exit_code, const Strings& codes,
              const Strings& words = {}) const {
    EXPECT_EQ(outcome.code, exit_code) << outcome.out << outcome.err;
    EXPECT_EQ(causes(), codes) << outcome.out;
    const std::string report = join(gpuvet::words(outcome.out), " ");
    for (const std::string& each : words) EXPECT_THAT(report, HasSubstr(each));
  }

  void expect_healthy(const std::string& options = {}, const std::string& before = {}) const {
    expect(doctor(options, before), 0, {}, {"PASS"});
  }
};

}  // namespace gpuvet
