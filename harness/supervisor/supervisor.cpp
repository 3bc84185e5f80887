#include "harness/supervisor/supervisor.hpp"

#include <list>

#include "harness/plan/plan.hpp"
#include "harness/supervisor/lane.hpp"

namespace gpuvet {
namespace {

struct Job {
  const Descriptor* check;
  Record* record;
};

struct Queue {
  Lane lane;
  std::list<Job> waiting;
  Record* running = nullptr;
};
using Queues = std::list<Queue>;

/// GPUs of one NUMA node share its memory, if not a switch too. Where the node is unknown, all
/// have -1, and take turns.
bool host_link_is_taken(const Queues& queues, const Gpu& gpu) {
  return std::ranges::any_of(queues, [&](const Queue& other) {
    const Descriptor* check = other.lane.running();
    return check != nullptr && check->kind == Kind::on_host_link &&
           other.lane.gpu().numa_node == gpu.numa_node;
  });
}

void advance(Queue& queue, const Queues& queues, const Listener& listener) {
  Lane& lane = queue.lane;
  if (auto record = lane.finished()) {
    *queue.running = std::move(*record);
    listener.finished(*queue.running);
  }
  if (lane.running() != nullptr) return;
  if (lane.given_up()) {
    for (const Job& job : std::exchange(queue.waiting, {})) {
      job.record->stop = lane.given_up();
      listener.finished(*job.record);
    }
  }
  if (queue.waiting.empty()) lane.release();
  // While the link is taken, a GPU goes on with what does not need it.
  const bool taken = host_link_is_taken(queues, lane.gpu());
  const auto next = std::ranges::find_if(queue.waiting, [&](const Job& job) {
    return !taken || job.check->kind != Kind::on_host_link;
  });
  if (next == queue.waiting.end()) return;
  queue.running = next->record;
  listener.started(*next->record);
  lane.start(*next->check);
  queue.waiting.erase(next);
}

}  // namespace

void supervise(Result& result, const Catalogue& checks, Level level, const WorkerSettings& settings,
               Interrupts& interrupts, const Listener& listener) {
  Queues queues;
  for (const Gpu& gpu : result.gpus) {
    Queue& queue = queues.emplace_back(Queue{.lane = Lane(gpu, level, settings)});
    for (Record& record : result.checks) {
      if (is_pending(record) && gpu_of(result, record) == &gpu) {
        queue.waiting.push_back({.check = find_check(checks, record.id), .record = &record});
      }
    }
  }
  while (!interrupts.raised()) {
    std::vector<const WorkerProcess*> busy;
    bool waiting = false;
    for (Queue& queue : queues) {
      advance(queue, queues, listener);
      if (queue.lane.running() != nullptr) busy.push_back(queue.lane.worker());
      waiting = waiting || !queue.waiting.empty();
    }
    if (busy.empty() && !waiting) return;
    WorkerProcess::await_any(busy, interrupts);
  }
}

}  // namespace gpuvet
