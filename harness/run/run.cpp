#include "harness/run/run.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <random>

#include "harness/judge/judge.hpp"
#include "harness/plan/plan.hpp"
#include "harness/plan/selection.hpp"
#include "harness/supervisor/probe_client.hpp"
#include "harness/util/enum_names.hpp"
#include "harness/util/stopwatch.hpp"

namespace gpuvet {
namespace {

Run describe_run(const RunOptions& options) {
  std::random_device random;
  return {.id = fmt::format("{:08x}{:08x}", random(), random()),
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .level = name_of(options.level),
          .labels = options.labels,
          .only = options.only,
          .skip = options.skip,
          .gpu = options.gpu,
          .expected_gpus = options.expected_gpus};
}

}  // namespace

Result run_node(const RunOptions& options, const Catalogue& catalogue, Interrupts& interrupts,
                const RunObserver& observer) {
  const Stopwatch since_start;
  const Catalogue checks =
      select_checks(catalogue, options.level, options.only, options.skip, options.opt_ins);
  Policy policy = options.policy;
  if (options.expected_gpus) policy.gpu_count = options.expected_gpus;
  Result result{.run = describe_run(options)};

  const ProbeClient probe(options.workers, interrupts);
  result.tool = probe.facts().tool;
  result.node = probe.facts().node;
  result.gpus = probe.facts().gpus;
  // With no GPU at all the node is at fault, not the call, and the gates say why.
  const auto gpus = select_gpus(result.gpus, result.gpus.empty() ? Strings{} : options.gpu);
  result.checks = make_plan(result, checks, gpus);
  if (observer.planned) observer.planned(judge(result, policy, catalogue));

  const Listener listener{
      .started = observer.started ? observer.started : [](const Record&) {},
      .finished =
          [&](const Record& record) {
            if (!observer.finished) return;
            observer.finished(judge_record(result, record, policy, *find_check(checks, record.id)));
          }};
  supervise(result, checks, options.level, options.workers, interrupts, listener);
  result.run.seconds = std::round(since_start.seconds() * 1e3) / 1e3;
  return judge(std::move(result), policy, catalogue);
}

}  // namespace gpuvet
