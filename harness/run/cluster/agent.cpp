#include "harness/run/cluster/agent.hpp"

#include <fcntl.h>

#include <deque>

#include "harness/base/embedded.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/base/process/waiting.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/plan.hpp"
#include "harness/model/policy/defaults.hpp"
#include "harness/model/policy/rails.hpp"
#include "harness/model/result/agent_messages.hpp"
#include "harness/model/result/channel.hpp"
#include "harness/run/supervisor/worker_slot.hpp"

namespace gpuvet {
namespace {

/// The launcher may be busy for a minute, with a slow scheduler or with many results.
constexpr double launcher_seconds = 150;
/// A pod may be running while the launcher still creates a thousand others.
constexpr double first_order_seconds = 600;

/// In the agent's child: progress, and then the result.
void check_and_report(const RunOptions& options, const Catalogue& catalogue) {
  const Interrupts interrupts;
  AgentAnswer progress;
  RunObserver observer{
      .chose_worker = [&](const std::string& program) { progress.worker = program; }};
  observer.planned = [&](const Result& planned) {
    progress.checks_planned = static_cast<int>(std::ranges::count_if(planned.checks, is_pending));
    channel::send(progress);
  };
  observer.finished = [&](const Record&) {
    ++progress.checks_done;
    channel::send(progress);
  };
  channel::send(run_node(options, catalogue, interrupts, observer));
}

class Agent {
 public:
  Agent(RunOptions options, const Catalogue& catalogue)
      : options_(std::move(options)), catalogue_(&catalogue) {
    options_.in_cluster = true;
  }

  void serve() {
    Connection orders(FileDescriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)));
    Stopwatch since_order;
    bool has_greeted = false;

    while (orders.is_open() && !interrupts_.raised() &&
           since_order.seconds() < (has_greeted ? launcher_seconds : first_order_seconds)) {
      await_readable({&orders.socket(), &interrupts_.descriptor()},
                     steps_.empty() && !run_ ? 500 : tick_ms);
      orders.read_available();
      while (const auto line = orders.take_line()) {
        obey(from_json_text<AgentOrder>(*line, "the launcher's request"));
        since_order = {};
        has_greeted = true;
      }
      follow_run();
      follow_steps();
      if (has_greeted && since_answer_.seconds() > heartbeat_seconds) say(to_json_line(progress_));
    }
  }

 private:
  /// One step, and the worker that it has to itself.
  struct Step {
    WorkerSlot* slot = nullptr;
    std::vector<Record> records;
  };

  void say(std::string line) {
    run_or_give_up("the launcher", launcher_seconds, [own = std::move(line)] {
      if (!write_all(STDOUT_FILENO, own)) throw InputError("the launcher is gone");
    });
    since_answer_ = {};
  }

  void obey(const AgentOrder& order) {
    if (order.task == Task::hello)
      say(to_json_line(
          AgentAnswer{.task = Task::hello, .version = std::string(embedded::version)}));
    if (order.task == Task::check_node || order.task == Task::check_again) start_run(order);
    if (order.task == Task::send_result) say(to_json_line(result_));
    if (order.task == Task::take_steps) start_steps(order);
    if (order.task != Task::stop_steps) return;
    for (auto& [port, slot] : slots_) slot.cancel(interrupted());
  }

  void start_run(const AgentOrder& order) {
    if (order.policy) {
      options_.policy = *order.policy;
      mark_defaults(options_.policy);
    }
    RunOptions options = options_;
    if (order.task == Task::check_again) options.only = order.checks;
    run_task_ = order.task;
    run_ = std::make_unique<WorkerProcess>(options.workers,
                                           [&] { check_and_report(options, *catalogue_); });
  }

  void follow_run() {
    while (run_) {
      const WorkerProcess::News news = run_->news();
      if (const auto* stop = std::get_if<Stop>(&news))
        throw InputError("the node's checks ended early: " + join(stop->evidence, "; ") + " " +
                         stop->summary);
      const auto* line = std::get_if<std::string>(&news);
      if (line == nullptr) return;
      const JsonDocument document(*line, "the node's checks");
      if (!document.has("schema_version")) {
        progress_ = decoded<AgentAnswer>(document);
        continue;
      }
      run_.reset();
      auto latest = decoded<Result>(document);
      result_ = run_task_ == Task::check_node
                    ? std::move(latest)
                    : with_second_attempts(std::move(result_), std::move(latest), *catalogue_);
      say(to_json_line(AgentAnswer{.task = run_task_}));
    }
  }

  [[nodiscard]] Request request_for(const NetworkStep& step) const {
    Request request{.level = options_.level,
                    .gpus = result_.gpus,
                    .seed = result_.run.seed,
                    .network = options_.policy.network,
                    .step = step};
    if (request.gpus.empty()) request.gpus.emplace_back();
    if (step.port.empty()) return request;
    std::ranges::copy_if(result_.node.system.infiniband, std::back_inserter(request.ports),
                         [&](const InfinibandPort& port) { return port.name == step.port; });
    for (const Rail& rail : rails_of(result_.node, result_.gpus, options_.policy)) {
      if (rail.port.name == step.port && rail.gpu >= 0)
        request.gpus = {*std::ranges::find(result_.gpus, rail.gpu, &Gpu::index)};
    }
    request.gpus.resize(1);
    return request;
  }

  void start_steps(const AgentOrder& order) {
    const Descriptor* check =
        order.checks.empty() ? nullptr : find_check(*catalogue_, order.checks.front());
    if (check == nullptr || !is_across_nodes(*check) || !steps_.empty() || order.steps.empty())
      throw InputError("the launcher's request has no steps that this node can run");
    const WorkerSettings settings{.program = progress_.worker,
                                  .timeout_scale = options_.workers.timeout_scale};
    for (const NetworkStep& each : order.steps) {
      Step& step = steps_.emplace_back(&slots_.try_emplace(each.port, settings).first->second);
      Job job{.check = check,
              .request = request_for(each),
              .deadline_seconds = deadline_of(*check, each)};
      job.request.check = check->id;
      job.request.inject = order.inject;
      for (const Gpu& gpu : job.request.gpus) {
        step.records.push_back({.id = check->id, .version = check->version});
        if (!check->execution.per_node) step.records.back().gpus.assign(1, gpu.index);
      }
      for (Record& record : step.records) job.records.push_back(&record);
      step.slot->start(std::move(job));
    }
  }

  void follow_steps() {
    for (const Step& step : steps_) step.slot->poll();
    if (steps_.empty() ||
        std::ranges::any_of(steps_, [](const Step& step) { return step.slot->is_busy(); }))
      return;
    AgentAnswer answer{.task = Task::take_steps};
    for (Step& step : steps_)
      answer.replies.push_back(
          {.records = std::move(step.records), .handshake = step.slot->handshake()});
    steps_.clear();
    say(to_json_line(answer));
  }

  RunOptions options_;
  const Catalogue* catalogue_;
  Interrupts interrupts_;
  Stopwatch since_answer_;
  AgentAnswer progress_;
  std::unique_ptr<WorkerProcess> run_;
  Task run_task_ = Task::check_node;
  Result result_;
  /// By port; the one for collectives has no name.
  std::map<std::string, WorkerSlot> slots_;
  std::deque<Step> steps_;
};

}  // namespace

void serve_launcher(RunOptions options, const Catalogue& catalogue) {
  Agent(std::move(options), catalogue).serve();
}

Result with_second_attempts(Result first, Result second, const Catalogue& catalogue) {
  for (Record& again : second.checks) {
    const auto earlier = std::ranges::find_if(first.checks, [&](const Record& each) {
      return each.id == again.id && each.gpus == again.gpus;
    });
    if (earlier == first.checks.end() || earlier->metrics.empty()) continue;
    const Metric& headline = earlier->metrics.front();
    const double now = metric_value(again, headline.name);
    const bool is_better =
        headline.better == Better::lower ? now < headline.value : now > headline.value;
    const bool replaces =
        !is_final(*earlier) &&
        (is_final(again) || (is_better && again.status != Status::skip && !again.stop));
    const double other = replaces ? headline.value : now;
    if (replaces) *earlier = again;
    earlier->details["other_attempt"] = other;
  }
  const Policy policy = first.policy.value_or(Policy{});
  first = judge(std::move(first), policy, catalogue);
  // What is left of the second is what it saw of the node's health.
  std::erase_if(second.checks, [](const Record& each) {
    return !each.metrics.empty() || each.status != Status::fail;
  });
  if (second.checks.empty()) return first;
  for (const Record& failed : second.checks) {
    std::erase_if(first.checks, [&](const Record& each) {
      return each.id == failed.id && each.gpus == failed.gpus;
    });
    Record& kept = first.checks.emplace_back(failed);
    const Finding& worst = *std::ranges::max_element(
        failed.findings, {}, [](const Finding& each) { return effect_of(each); });
    kept.stop = {
        .code = worst.code, .summary = worst.summary, .evidence = worst.evidence, .fails = true};
  }
  sort_checks(first, catalogue);
  return judge(std::move(first), policy, catalogue);
}

}  // namespace gpuvet
