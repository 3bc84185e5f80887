#include "harness/run/supervisor/supervisor.hpp"

#include <list>

#include "harness/judge/plan.hpp"
#include "harness/run/supervisor/worker_slot.hpp"

namespace gpuvet {
namespace {

struct Waiting {
  const Descriptor* check;
  Record* record;
};

/// One GPU, and what is left to do on it.
struct Queue {
  const Gpu* gpu;
  WorkerSlot slot;
  std::list<Waiting> waiting;
};

/// No GPU starts it, or anything after it, until all have come that far.
bool is_barrier(const Waiting& next) {
  return next.check->execution.starts_together || next.check->execution.across_gpus;
}

class Supervisor {
 public:
  Supervisor(Result& result, const Catalogue& checks, Level level, const WorkerSettings& settings,
             const Listener& listener)
      : run_(&result.run), level_(level), listener_(&listener), shared_lane_(settings) {
    for (const Gpu& gpu : result.gpus) {
      Queue queue{.gpu = &gpu, .slot = WorkerSlot(settings)};
      for (Record& record : result.checks) {
        if (is_pending(record) && gpu_of(result, record) == &gpu) {
          queue.waiting.push_back({.check = find_check(checks, record.id), .record = &record});
        }
      }
      if (!queue.waiting.empty()) queues_.push_back(std::move(queue));
    }
  }

  /// Starts what can start, and gives the workers that are then busy. None means that all is done.
  std::vector<const WorkerProcess*> advance() {
    hear(shared_lane_);
    for (Queue& queue : queues_) hear(queue.slot);
    if (!shared_lane_.is_busy()) {
      for (Queue& queue : queues_) advance(queue);
    }
    if (busy_workers().empty()) pass_barrier();
    return busy_workers();
  }

 private:
  void hear(WorkerSlot& slot) const {
    const WorkerSlot::Step step = slot.poll();
    if (step == WorkerSlot::Step::none) return;
    for (const Record* record : slot.job().records) {
      (step == WorkerSlot::Step::finished ? listener_->finished : listener_->advanced)(*record);
    }
  }

  [[nodiscard]] std::vector<const WorkerProcess*> busy_workers() const {
    std::vector<const WorkerProcess*> busy;
    if (shared_lane_.is_busy()) busy.push_back(shared_lane_.worker());
    for (const Queue& queue : queues_) {
      if (queue.slot.is_busy()) busy.push_back(queue.slot.worker());
    }
    return busy;
  }

  /// GPUs of one NUMA node share its memory, if not a switch too. Where the node is unknown, all
  /// have -1, and take turns.
  [[nodiscard]] bool host_link_is_taken(const Gpu& gpu) const {
    return std::ranges::any_of(queues_, [&](const Queue& other) {
      return other.slot.is_busy() && other.slot.job().check->execution.uses_host_link &&
             other.gpu->numa_node == gpu.numa_node;
    });
  }

  void advance(Queue& queue) {
    if (queue.slot.is_busy()) return;
    if (const auto stop = queue.slot.given_up() ? queue.slot.given_up() : shared_lane_.given_up()) {
      for (const Waiting& each : std::exchange(queue.waiting, {})) {
        each.record->stop = stop;
        listener_->finished(*each.record);
      }
    }
    if (queue.waiting.empty()) queue.slot.release();
    // While the link is taken, a GPU goes on with what does not need it.
    const bool taken = host_link_is_taken(*queue.gpu);
    const auto next = std::ranges::find_if(queue.waiting, [&](const Waiting& each) {
      return !taken || !each.check->execution.uses_host_link;
    });
    if (next == queue.waiting.end() || is_barrier(*next)) return;
    queue.waiting.splice(queue.waiting.begin(), queue.waiting, next);
    start(queue.slot, {&queue});
  }

  /// Every slot is idle, so each queue is empty or stands before a barrier.
  void pass_barrier() {
    const Descriptor* first = nullptr;
    for (const Queue& queue : queues_) {
      if (queue.waiting.empty()) continue;
      const Descriptor* next = queue.waiting.front().check;
      if (first == nullptr || next < first) first = next;
    }
    if (first == nullptr) return;
    std::vector<Queue*> ready;
    for (Queue& queue : queues_) {
      if (!queue.waiting.empty() && queue.waiting.front().check == first) ready.push_back(&queue);
    }
    if (!first->execution.across_gpus) {
      for (Queue* queue : ready) start(queue->slot, {queue});
      return;
    }
    // One worker's context would be another's busy neighbour.
    for (Queue& queue : queues_) queue.slot.release();
    for (Queue& queue : queues_) queue.slot.dismiss();
    start(shared_lane_, ready);
  }

  /// Starts the check that stands first in each of `queues`.
  void start(WorkerSlot& slot, const std::vector<Queue*>& queues) {
    const auto [check, first] = queues.front()->waiting.front();
    Job job{
        .check = check,
        .request = {.check = check->id, .level = level_, .duration_seconds = duration_of(*first)},
        .deadline_seconds = deadline_for(*check, queues_.size())};
    if (queues.front() == &queues_.front() &&
        std::ranges::count(check->injects, run_->injected) > 0) {
      job.request.inject = run_->injected;
    }
    for (Queue* queue : queues) {
      job.records.push_back(queue->waiting.front().record);
      job.request.gpus.push_back(*queue->gpu);
      queue->waiting.pop_front();
      listener_->started(*job.records.back());
    }
    if (&slot == &shared_lane_ && run_->loopback) job.request.gpus.push_back(*queues.front()->gpu);
    if (&slot != &shared_lane_) shared_lane_.dismiss();
    slot.start(std::move(job));
  }

  const Run* run_;
  Level level_;
  const Listener* listener_;
  std::list<Queue> queues_;
  /// For the checks across GPUs.
  WorkerSlot shared_lane_;
};

}  // namespace

void supervise(Result& result, const Catalogue& checks, Level level, const WorkerSettings& settings,
               Interrupts& interrupts, const Listener& listener) {
  Supervisor supervisor(result, checks, level, settings, listener);
  while (!interrupts.raised()) {
    const std::vector<const WorkerProcess*> busy = supervisor.advance();
    if (busy.empty()) return;
    WorkerProcess::await_any(busy, interrupts);
  }
}

}  // namespace gpuvet
