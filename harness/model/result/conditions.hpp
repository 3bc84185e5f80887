#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/model/facts/facts.hpp"

namespace gpuvet {

struct Spread {
  double min = 0;
  double median = 0;
  double max = 0;
  UnknownKeys unknown;
};

struct Process {
  int pid = 0;
  /// Empty when the process is in another PID namespace.
  std::string name;
  std::optional<std::uint64_t> memory_bytes;
  UnknownKeys unknown;
};

/// What the GPU and the host were doing during one check. It explains a figure, and never
/// lowers the limit that the figure is held against.
struct Conditions {
  int samples = 0;
  std::optional<Spread> sm_clock_mhz;
  std::optional<Spread> memory_clock_mhz;
  std::optional<Spread> temperature_c;
  std::optional<Spread> power_w;
  /// For each reason for a lowered clock, the number of samples that showed it.
  std::map<std::string, int> clock_events;
  /// The best state seen of each link of Gpu::pci_path, under its lower port's bus id.
  std::vector<PciPort> links;
  std::vector<Process> other_processes;
  /// The share of a short spin that the GPU gave to someone else. It shows processes that a
  /// container hides from NVML.
  double time_lost_percent = 0;
  bool mps_client = false;
  /// Why the worker is not bound to the GPU's NUMA node, where the GPU has one.
  std::string numa_error;
  UnknownKeys unknown;
};

/// A busy neighbour takes half; a desktop's compositor takes a few percent.
inline constexpr double shared_above_lost_percent = 20;

/// Says who else used the GPU, if anyone did.
std::optional<Stop> sharing(const Conditions& conditions);

}  // namespace gpuvet
