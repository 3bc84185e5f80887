#pragma once

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet {

/// Tells other processes on a GPU from this one.
class Neighbours {
 public:
  Neighbours(const Nvml& library, const Gpu& gpu)
      // NVML would list the processes of every instance of a MIG GPU.
      : nvml_(&library), device_(gpu.mig ? nullptr : library.device(gpu.pci_bus_id)) {}

  [[nodiscard]] std::vector<Process> list() const {
    std::vector<Process> processes = nvml_->processes(device_);
    // An MPS server does no work of its own; its clients are listed too. So is a process that has
    // only called cuInit under it, as the probe has, but without the memory that a context takes.
    constexpr std::uint64_t less_than_a_context = 1U << 20U;
    std::erase_if(processes, [&](const Process& process) {
      return process.pid == own_pid_ || is_mps_server(process) ||
             process.memory_bytes.value_or(less_than_a_context) < less_than_a_context;
    });
    return processes;
  }

  /// Call it once a context was made on a GPU that had no process. In a container NVML may give
  /// the host's pids, and then the process that has just appeared is this one.
  void recognise_self() {
    if (std::ranges::count(nvml_->processes(device_), own_pid_, &Process::pid) > 0) return;
    if (const auto appeared = list(); !appeared.empty()) own_pid_ = appeared.front().pid;
  }

 private:
  const Nvml* nvml_;
  nvml::Device device_;
  int own_pid_ = getpid();
};

}  // namespace gpuvet
