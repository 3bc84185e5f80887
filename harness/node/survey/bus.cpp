#include <algorithm>

#include "harness/base/files.hpp"
#include "harness/node/pci.hpp"
#include "harness/node/survey/binary_formats.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

constexpr const char* devices = "/sys/bus/pci/devices/";

/// Only below a switch: at a root port, peer traffic has reached the root anyway.
std::optional<Strings> redirecting_ports(const Root& root, const std::vector<PciPort>& above) {
  Strings found;
  for (std::size_t i = 0; i + 1 < above.size(); i += 2) {
    const std::string path = root.to_open(devices + above[i].bus_id + "/config");
    const auto redirects = acs_redirects(read_system_bytes(path));
    if (!redirects) return std::nullopt;
    if (*redirects) found.push_back(above[i].bus_id);
  }
  return found;
}

BusGpu describe(const Root& root, const PciBus& bus, const std::string& bus_id) {
  const std::string folder = devices + bus_id;
  BusGpu gpu{.bus_id = bus_id,
             .device_id = bus.attribute(bus_id, "device"),
             .driver = root.link_name(folder + "/driver"),
             .iommu = bus.attribute(bus_id, "iommu_group/type"),
             .pcie_errors = pcie_errors(root, bus_id)};
  const std::vector<PciPort> above = bus.ports_above(bus_id);
  if (!above.empty()) gpu.acs_redirects = redirecting_ports(root, above);
  gpu.link_widths.push_back(bus.current(bus_id).width);
  for (std::size_t i = 1; i + 1 < above.size(); i += 2) {
    gpu.link_widths.push_back(bus.current(above[i].bus_id).width);
  }
  return gpu;
}

/// From "4: ACTIVE".
std::string word_after_number(const std::string& text) {
  return trim(text.substr(text.find(':') + 1));
}

}  // namespace

std::map<std::string, std::int64_t> pcie_errors(const Root& root, const std::string& bus_id) {
  const PciBus bus(root);
  Strings ports{bus_id};
  for (const PciPort& port : bus.ports_above(bus_id)) ports.push_back(port.bus_id);
  std::map<std::string, std::int64_t> counts;
  for (const std::string& port : ports) {
    for (const std::string gravity : {"correctable", "nonfatal", "fatal"}) {
      const Strings parts = words(bus.attribute(port, "aer_dev_" + gravity));
      if (parts.size() < 2 || !parts[parts.size() - 2].starts_with("TOTAL_ERR_")) continue;
      counts[gravity] +=
          std::min<std::int64_t>(parse_integer(parts.back()).value_or(0), 1'000'000'000'000);
    }
  }
  return counts;
}

void read_bus(const Root& root, System& system) {
  const PciBus bus(root);
  const Strings all = root.list(devices);
  system.bus_visible = !all.empty();
  if (all.empty()) system.unread.emplace_back("/sys/bus/pci: it is hidden or empty");
  for (const std::string& bus_id : bus.nvidia_gpus())
    system.bus_gpus.push_back(describe(root, bus, bus_id));
  system.fabric_manager.switches =
      static_cast<int>(std::ranges::count_if(all, [&](const std::string& bus_id) {
        return bus.attribute(bus_id, "vendor") == "0x10de" &&
               bus.attribute(bus_id, "class").starts_with("0x0680");
      }));
}

void read_infiniband(const Root& root, System& system) {
  for (const std::string& port : root.find("/sys/class/infiniband/*/ports/*")) {
    // Ethernet ports are listed here too, and an unused one is no fault.
    if (root.read(port + "/link_layer") == "Ethernet") continue;
    const std::string adapter = folder_of(folder_of(port));
    // As "400 Gb/sec (4X NDR)".
    const std::string rate = root.read(port + "/rate");
    system.infiniband.push_back(
        {.name = name_in(adapter) + "/" + name_in(port),
         .state = word_after_number(root.read(port + "/state")),
         .physical_state = word_after_number(root.read(port + "/phys_state")),
         .model =
             trim(root.read(adapter + "/device/device") + " " + root.read(adapter + "/board_id")),
         .gigabits = leading_number(rate),
         .lanes = contains(rate, "(") ? leading_number(rate.substr(rate.find('(') + 1)) : 0});
  }
}

}  // namespace gpuvet::survey
