#include "harness/node/host.hpp"
#include "harness/node/pci.hpp"
#include "tests/support/scratch.hpp"

namespace gpuvet {
namespace {

namespace fs = std::filesystem;

/// Adds a device to a made-up sysfs, below the folders in `chain`.
void add_device(const Scratch& sys, const std::string& chain,
                const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) sys.write(fs::path(chain) / name, text + "\n");
  fs::create_directories(sys.path("sys/bus/pci/devices"));
  fs::create_symlink("/" + chain, sys.path("sys/bus/pci/devices") / fs::path(chain).filename());
}

TEST(PciBus, ReadsAGpuBehindASwitch) {
  const Scratch sys;
  const std::string root = "pci0000:3a/0000:3a:00.0";
  const std::string down = root + "/0000:3b:00.0/0000:3c:08.0";
  add_device(sys, root, {{"max_link_speed", "8 GT/s"}, {"max_link_width", "8"}});
  add_device(sys, root + "/0000:3b:00.0",
             {{"max_link_speed", "16.0 GT/s PCIe"}, {"max_link_width", "16"}});
  add_device(sys, down, {{"max_link_speed", "32.0 GT/s PCIe"}, {"max_link_width", "16"}});
  add_device(sys, down + "/0000:3d:00.0",
             {{"vendor", "0x10de"},
              {"class", "0x030200"},
              {"current_link_speed", "2.5 GT/s PCIe"},
              {"current_link_width", "4"},
              {"max_link_speed", "Unknown"},
              {"max_link_width", "255"}});
  add_device(sys, down + "/0000:3d:00.1", {{"vendor", "0x10de"}, {"class", "0x040300"}});

  const PciBus bus{Root(sys.path())};
  EXPECT_THAT(bus.nvidia_gpus(), ElementsAre("0000:3d:00.0"));
  const auto state = [](const PciPort& port) { return std::pair(port.generation, port.width); };
  EXPECT_EQ(state(bus.current("0000:3d:00.0")), std::pair(1, 4));
  EXPECT_EQ(state(bus.best("0000:3d:00.0")), std::pair(0, 0));
  const auto above = bus.ports_above("0000:3d:00.0");
  ASSERT_EQ(above.size(), 3U);
  EXPECT_EQ(state(above[0]), std::pair(5, 16));
  EXPECT_EQ(state(above[2]), std::pair(3, 8));
  EXPECT_THAT(bus.ports_above("0000:99:00.0"), IsEmpty());
}

TEST(Versions, AreFoundInFileNames) {
  EXPECT_EQ(first_version_in("libcuda.so.580.65.06"), "580.65.06");
  EXPECT_EQ(first_version_in("libnvidia-ml.so.535.98"), "535.98");
  EXPECT_EQ(first_version_in("libcuda.so.1.1"), "");
}

TEST(Versions, AreFoundInRealProcFiles) {
  const fs::path folder = SOURCE_FOLDER "/../shared/field-data/proc-driver-version";
  if (!fs::exists(folder)) GTEST_SKIP() << "The field data is not at " << folder;
  for (const auto& file : fs::directory_iterator(folder)) {
    const std::string name = file.path().stem();
    if (name.starts_with("gpu-information")) continue;
    EXPECT_EQ(first_version_in(split(read_file(file.path()), '\n').front()),
              split(name, '-').at(1));
  }
}

}  // namespace
}  // namespace gpuvet
