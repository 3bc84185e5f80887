#include "harness/run/run.hpp"

#include <cmath>
#include <ctime>
#include <filesystem>
#include <random>

#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/base/stopwatch.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/plan.hpp"
#include "harness/judge/selection.hpp"
#include "harness/node/host.hpp"
#include "harness/node/survey/survey.hpp"
#include "harness/run/gpu_locks.hpp"
#include "harness/run/supervisor/probe_client.hpp"
#include "harness/run/supervisor/worker_choice.hpp"

namespace gpuvet {
namespace {

Run describe_run(const RunOptions& options) {
  Run run = new_run(std::time(nullptr));
  run.level = options.doctor ? doctor_command : name_of(options.level);
  if (options.doctor) run.command = doctor_command;
  run.source = options.root;
  run.labels = options.labels;
  run.only = options.only;
  run.skip = options.skip;
  run.gpu = options.gpu;
  run.opt_ins = options.opt_ins;
  for (const char* name : jit_variables) {
    if (!options.doctor && !options.workload && !variable(name).empty())
      run.unset_variables.emplace_back(name);
  }
  run.expected_gpus = options.expected_gpus;
  run.injected = options.inject;
  run.loopback = options.loopback;
  run.workload = options.workload;
  if (!options.doctor) run.seed = options.seed ? *options.seed : std::random_device()();
  return run;
}

void require_root(const Root& root, const std::string& folder) {
  if (folder.empty()) return;
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
    throw InputError(
        "--root " + folder + ": " +
        (error ? error.message() : "it is not a folder; `gpuvet import` reads a report or a log"));
  }
  if (root.list("/proc").empty() && root.list("/sys").empty()) {
    throw InputError("--root " + folder +
                     ": it has no proc and sys, or they are empty; mount them there too");
  }
}

}  // namespace

Result run_node(const RunOptions& options, const Catalogue& catalogue, const Interrupts& interrupts,
                const RunObserver& observer) {
  const Stopwatch since_start;
  Catalogue offered = catalogue;
  if (options.doctor) std::erase_if(offered, std::not_fn(is_passive));
  Strings opt_ins = options.opt_ins;
  if (options.in_cluster) opt_ins.emplace_back(cluster_command);
  Catalogue checks = select_checks(offered, options.level, options.only, options.skip, opt_ins);
  std::erase_if(checks, is_across_nodes);
  if (!options.inject.empty()) require_catcher(catalogue, checks, options.inject);
  Policy policy = options.policy;
  if (options.expected_gpus) policy.gpu_count = options.expected_gpus;
  Result result{.run = describe_run(options), .policy = policy};

  const Root root(options.root);
  const std::string application =
      answer_or_give_up(trim(options.root + " " + options.application),
                        [root, folder = options.root, name = options.application] {
                          require_root(root, folder);
                          return name.empty() ? "" : locate_application(root, name);
                        });
  ProbeClient probe(options.workers, interrupts, root, application, !options.doctor);
  const WorkerBuild worker = choose_worker(options.workers, probe.facts(), interrupts);
  if (observer.chose_worker) observer.chose_worker(worker.program);
  const auto take_facts = [&] {
    result.tool = worker.tool;
    result.node = probe.facts().node;
    result.gpus = probe.facts().gpus;
    if (!options.hostname.empty()) result.node.hostname = options.hostname;
  };
  take_facts();
  // With no GPU at all the node is at fault, not the call, and the gates say why.
  const auto gpus = select_gpus(result.gpus, result.gpus.empty() ? Strings{} : options.gpu);
  if (options.loopback && gpus.size() > 1) throw InputError("--loopback needs one GPU; add --gpu");
  if (options.workload && gpus.size() > 1) throw InputError("--gpu: share runs on one GPU");
  result.checks = make_plan(result, checks, gpus);
  const Stopwatch locking;
  const GpuLocks locks(result, options.waits.total_seconds, interrupts, observer.waiting);
  WaitLimits waits = options.waits;
  waits.total_seconds -= locking.seconds();
  divide_duration(result.checks, checks, options.duration_seconds);
  // Until the closing readings are in, a journal must not pass for a whole run.
  if (!options.doctor) result.node.closing_stop = interrupted();
  if (observer.planned) observer.planned(judge(result, policy, catalogue));

  const auto judged = [&](const Record& record) {
    return judge_record(result, record, policy, *find_check(checks, record.id));
  };
  const Listener listener{.started = observer.started ? observer.started : [](const Record&) {},
                          .advanced = observer.advanced ? observer.advanced : [](const Record&) {},
                          .finished =
                              [&](const Record& record) {
                                if (observer.finished) observer.finished(judged(record));
                              },
                          .judged = judged};
  supervise(result, checks, options.level,
            {.program = worker.program, .timeout_scale = options.workers.timeout_scale}, interrupts,
            listener, waits);
  if (!options.doctor) {
    probe.close();
    take_facts();
  }
  result.run.seconds = std::round(since_start.seconds() * 1e3) / 1e3;
  return judge(std::move(result), policy, catalogue);
}

}  // namespace gpuvet
