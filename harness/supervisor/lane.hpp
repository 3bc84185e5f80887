#pragma once

#include <memory>
#include <optional>

#include "harness/check/descriptor.hpp"
#include "harness/supervisor/worker_process.hpp"
#include "harness/util/stopwatch.hpp"

namespace gpuvet {

/// One GPU and the worker on it. A worker that fails is replaced, so it costs one check.
class Lane {
 public:
  Lane(const Gpu& gpu, Level level, WorkerSettings settings)
      : gpu_(&gpu), level_(level), settings_(std::move(settings)) {}

  [[nodiscard]] const Gpu& gpu() const { return *gpu_; }
  /// Null while idle.
  [[nodiscard]] const Descriptor* running() const { return running_; }
  [[nodiscard]] const WorkerProcess* worker() const { return worker_.get(); }
  /// Set once nothing more should be tried on this GPU.
  [[nodiscard]] const std::optional<Stop>& given_up() const { return given_up_; }

  void start(const Descriptor& check);
  /// The running check's record, once it has ended in any way. Does not wait.
  std::optional<Record> finished();
  /// Lets the worker go, when there is no more to do.
  void release();

 private:
  [[nodiscard]] Record stopped(Stop stop) const;
  Record read_reply(const std::string& line, bool& reusable) const;
  void discard_worker(Record& record);

  const Gpu* gpu_;
  Level level_;
  WorkerSettings settings_;
  std::unique_ptr<WorkerProcess> worker_;
  bool worker_has_context_ = false;
  const Descriptor* running_ = nullptr;
  Stopwatch since_start_;
  int stalls_in_a_row_ = 0;
  std::optional<Stop> given_up_;
};

}  // namespace gpuvet
