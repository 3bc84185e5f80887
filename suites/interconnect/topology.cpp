#include "suites/interconnect/topology.hpp"

#include <fmt/format.h>

namespace gpuvet::interconnect {
namespace {

/// In one direction, from NVIDIA's data sheets.
double nvlink_gigabytes(const Gpu& gpu) {
  const std::map<int, double> by_capability{{60, 20},    {70, 25}, {75, 25},  {80, 25},
                                            {86, 14.06}, {90, 25}, {100, 50}, {103, 50}};
  const auto found = by_capability.find(capability(gpu));
  return found == by_capability.end() ? 0 : found->second;
}

/// Counts come from a file, and are multiplied.
int bounded(std::int64_t links) {
  return static_cast<int>(std::clamp<std::int64_t>(links, 0, 1000));
}

int direct_links(const Gpu& from, const Gpu& to) {
  const auto found = from.nvlink_ends.find(to.pci_bus_id);
  return found == from.nvlink_ends.end() ? 0 : bounded(found->second);
}

int links_to_switches(const Gpu& gpu) {
  if (!gpu.health) return 0;
  return bounded(std::min((*gpu.health)[Reading::nvlinks_to_switches].value_or(0),
                          (*gpu.health)[Reading::nvlinks_active].value_or(0)));
}

}  // namespace

int nvlinks_between(const Gpu& from, const Gpu& to) {
  if (from.index == to.index) return 0;
  if (const int links = direct_links(from, to); links > 0) return links;
  return std::min(links_to_switches(from), links_to_switches(to));
}

std::optional<Limit> nvlink_limit(const Gpu& gpu, int links) {
  // Links signal a little faster than their data sheets say: 26.6 GB/s on an H100.
  constexpr double raw_share = 1.07;
  const double peak = links * nvlink_gigabytes(gpu);
  if (!(peak > 0)) return std::nullopt;
  return Limit{.peak = peak,
               .ceiling = raw_share * peak,
               .basis = fmt::format("{} x {:g} GB/s",
                                    count_text(static_cast<std::size_t>(links), "active NVLink"),
                                    nvlink_gigabytes(gpu))};
}

std::optional<Limit> collective_limit(const std::vector<const Gpu*>& members) {
  std::optional<Limit> least;
  for (const Gpu* gpu : members) {
    int direct = 0;
    for (const Gpu* other : members) {
      if (other != gpu && nvlinks_between(*gpu, *other) == 0) return std::nullopt;
      direct += direct_links(*gpu, *other);
    }
    auto limit = nvlink_limit(*gpu, direct > 0 ? direct : links_to_switches(*gpu));
    if (!limit || members.size() < 2) return std::nullopt;
    if (!least || limit->peak < least->peak) least = std::move(limit);
  }
  return least;
}

int shared_ports(const Gpu& one, const Gpu& other) {
  return static_cast<int>(std::ranges::count_if(one.pci_path, [&](const PciPort& port) {
    return std::ranges::count(other.pci_path, port.bus_id, &PciPort::bus_id) > 0;
  }));
}

std::vector<const Record*> measured_records(const Result& result, const std::string& id) {
  std::vector<const Record*> records;
  for (const Record& record : result.checks) {
    if (record.id == id && !record.stop && gpu_of(result, record) != nullptr)
      records.push_back(&record);
  }
  return records;
}

Descriptor across_gpus(Descriptor check) {
  check.execution = {.across_gpus = true};
  check.requirements.inapplicable = [](const Gpu& gpu) {
    return gpu.mig ? "A process can use only one MIG instance." : "";
  };
  return check;
}

}  // namespace gpuvet::interconnect
