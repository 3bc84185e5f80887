#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "harness/check/descriptor.hpp"
#include "harness/probe/nvml.hpp"
#include "harness/worker/neighbours.hpp"

namespace gpuvet {

/// Under a host's pids, a check's own processes could not be told from others.
inline bool watches_neighbours(Kind kind) {
  return kind != Kind::in_processes && kind != Kind::with_processes;
}

/// Samples a GPU's conditions from a thread of its own, for as long as it lives.
class Monitor {
 public:
  Monitor(const Nvml& library, const Gpu& gpu, const Neighbours& neighbours, Kind kind);

  /// Takes one more sample, and sums up all so far.
  Conditions conditions();

 private:
  void sample();
  void sample_links();

  const Nvml* nvml_;
  const Gpu* gpu_;
  const Neighbours* neighbours_;
  nvml::Device device_;
  Kind kind_;

  std::mutex mutex_;
  Conditions seen_;
  std::vector<double> sm_clocks_mhz_;
  std::vector<double> memory_clocks_mhz_;
  std::vector<double> temperatures_c_;
  std::vector<double> powers_w_;
  /// Last, so that it starts after the rest and is joined before the rest goes.
  std::jthread thread_;
};

}  // namespace gpuvet
