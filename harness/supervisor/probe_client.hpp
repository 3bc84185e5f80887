#pragma once

#include <optional>

#include "harness/result/facts.hpp"
#include "harness/supervisor/worker_process.hpp"

namespace gpuvet {

/// Has a worker gather the facts. The worker stays for as long as this object does, which keeps
/// the driver loaded for the run.
class ProbeClient {
 public:
  /// Never throws for what the worker does: that goes into Node::probe_stop.
  ProbeClient(const WorkerSettings& settings, Interrupts& interrupts);

  [[nodiscard]] const Facts& facts() const { return facts_; }

 private:
  std::optional<Stop> listen(WorkerProcess& worker, double deadline_seconds,
                             Interrupts& interrupts);

  Facts facts_;
  std::optional<WorkerProcess> worker_;
};

}  // namespace gpuvet
