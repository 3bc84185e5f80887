#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/base/process/interrupts.hpp"
#include "harness/base/process/spawn.hpp"
#include "harness/model/facts/facts.hpp"

namespace gpuvet {

/// How workers are started, and how patient to be with them.
struct WorkerSettings {
  std::string program;
  /// Multiplies every deadline.
  double timeout_scale = 1;
};

/// $GPUVET_WORKER, or else gpuvet-worker beside this program.
std::string default_worker_program();

/// One worker. Nothing here waits for it without a limit.
class WorkerProcess {
 public:
  /// Nothing yet, a whole line, or the reason why no line will come.
  using News = std::variant<std::monostate, std::string, Stop>;

  /// `visible_gpus`, if given, are the only GPUs that the worker's CUDA sees. A worker
  /// `for_workload` keeps every other variable, since the user's program inherits them.
  WorkerProcess(const WorkerSettings& settings, const std::string& mode,
                const std::string& visible_gpus = {}, bool for_workload = false);
  /// A child of this program instead, for work that can block but needs no CUDA.
  WorkerProcess(const WorkerSettings& settings, const std::function<void()>& work);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  /// Gives a released worker a moment to end by itself, then kills it.
  ~WorkerProcess();

  /// A failure shows in the next news.
  void send(const std::string& line) const;
  News news();

  struct Patience {
    /// Before --timeout-scale.
    double seconds = 0;
    double seconds_after_interrupt = 0;
    /// Its last line of evidence names what was awaited.
    Stop timed_out{.evidence = {"waiting for the worker's reply"}};
  };
  /// Waits for the next line, which must be Facts.
  std::variant<Facts, Stop> await_facts(const Interrupts& interrupts, Patience patience);

  /// Closes the channel, which tells the worker to end.
  void release();
  /// Kills the whole process group, and waits for the worker's helpers to end. False if the worker
  /// outlives that, stuck in the kernel.
  bool kill();

  [[nodiscard]] int pid() const { return child_.pid; }
  /// The last lines that it printed.
  [[nodiscard]] Strings last_output() const;

  /// Returns when a worker has written, a signal has come, or a short tick has passed.
  static void await_any(const std::vector<const WorkerProcess*>& workers,
                        const Interrupts& interrupts);

 private:
  void read_output();
  [[nodiscard]] std::optional<std::string> ending() const;
  [[nodiscard]] bool ends_within(double seconds) const;

  Child child_;
  double timeout_scale_;

  bool released_ = false;
  std::optional<bool> killed_;
};

/// For a line that is no message.
Stop invalid_output(const std::string& line, const std::string& problem);

}  // namespace gpuvet
