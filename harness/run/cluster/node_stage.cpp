#include <fmt/format.h>

#include <deque>

#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/result/result_file.hpp"
#include "harness/run/cluster/stages.hpp"

namespace gpuvet {
namespace {

/// Results are fetched a few at a time, since a thousand at once would take gigabytes.
constexpr std::size_t results_in_flight = 8;
constexpr double fetch_seconds = 300;
constexpr double progress_seconds = 5;

bool has_healthy_gpus(const Result& result, const Catalogue& catalogue) {
  return cuda_described(result.gpus) &&
         std::ranges::none_of(result.checks, [&](const Record& record) {
           const Descriptor* check = find_check(catalogue, record.id);
           return !record.gpus.empty() && (check == nullptr || !check->requirements.adapters) &&
                  verdict_for(record.status, record.required) > Verdict::warn;
         });
}

void describe_member(ClusterMember& member, const Result& result, const Launch& launch) {
  member.has_result = true;
  member.verdict = result.verdict;
  member.gpu_uuids.clear();
  for (const Gpu& gpu : result.gpus) member.gpu_uuids.push_back(gpu.uuid);
  member.has_healthy_gpus = has_healthy_gpus(result, *launch.catalogue);
  member.has_mig = std::ranges::any_of(result.gpus, &Gpu::mig);
  if (launch.rails_check != nullptr)
    member.network = analysis::network_of_node(result, launch.rails_check->id);
  if (launch.collectives_check == nullptr || result.gpus.empty()) return;
  const Descriptor& check = *launch.collectives_check;
  const Record none;
  for (const MetricSpec& spec : check.metrics) {
    const Limit limit = spec.limit(evidence_for(result, none, *launch.policy)).value_or(Limit{});
    member.collectives[spec.name] = {
        .bounds = bounds_for(*launch.policy, result.gpus.front(),
                             {.check = check.id,
                              .metric = spec.name,
                              .is_headline = &spec == check.metrics.data(),
                              .link = limit.link}),
        .limit = limit.peak};
  }
}

class NodeStage {
 public:
  NodeStage(Launch& launch, const ResultsFolder& folder, double seconds, analysis::Corpus& corpus,
            analysis::Pool& pool)
      : launch_(&launch),
        agents_(launch.agents),
        folder_(&folder),
        seconds_(seconds),
        corpus_(&corpus),
        pool_(&pool) {}

  /// Until every node has given its result, or is lost.
  void await_results() {
    while ((agents_->awaited() > 0 || !ready_.empty()) && !agents_->is_interrupted()) {
      for (const Agents::Heard& each : agents_->listen()) hear(each);
      std::erase_if(fetching_, [this](std::size_t node) { return !agents_->is_awaited(node); });
      for (; !ready_.empty() && fetching_.size() < results_in_flight; ready_.pop_front()) {
        agents_->order(ready_.front(), {.task = Task::send_result}, fetch_seconds);
        fetching_.push_back(ready_.front());
      }
      if (since_progress_.seconds() > progress_seconds) show_progress();
    }
  }

  void measure_again(const std::map<std::string, Strings>& lagging) {
    for (std::size_t node = 0; node < launch_->members.size(); ++node) {
      ClusterMember& member = launch_->members[node];
      const auto found = lagging.find(member.hostname);
      if (found == lagging.end() || agents_->loss(node)) continue;
      launch_->say(fmt::format("{} is slower than the other nodes in {}; measuring again",
                               member.hostname, some_of(found->second, 3)));
      member.measured_again = found->second;
      agents_->order(node, {.task = Task::check_again, .checks = found->second}, seconds_);
    }
    await_results();
  }

 private:
  void hear(const Agents::Heard& heard) {
    const AgentAnswer& answer = heard.answer;
    if (answer.task == Task::stay)
      progress_[heard.node] = {answer.checks_done, answer.checks_planned};
    if (answer.task == Task::hello)
      agents_->order(heard.node, {.task = Task::check_node, .policy = *launch_->policy}, seconds_);
    if (answer.task == Task::check_node || answer.task == Task::check_again)
      ready_.push_back(heard.node);
    if (answer.task == Task::send_result) take_result(heard.node, heard.result_text);
  }

  void take_result(std::size_t node, const std::string& text) {
    ClusterMember& member = launch_->members[node];
    Result result;
    try {
      result = parse_result(text, "its result");
      if (result.node.hostname != member.hostname)
        throw InputError("it sent the result of " + result.node.hostname);
    } catch (const InputError& error) {
      agents_->lose(
          node, {.code = "cluster.node_lost",
                 .summary = fmt::format("The node was dropped from the run: {}", error.what())});
      return;
    }
    const std::string path = folder_->result_of(member.hostname);
    OutputFile(path).write(text);
    Policy policy = result.policy.value_or(*launch_->policy);
    result = judge(std::move(result), std::move(policy), *launch_->catalogue);
    describe_member(member, result, *launch_);
    const auto [place, is_new] = digests_.try_emplace(node, corpus_->runs.size());
    // Copied, since a copy's lists have no spare room.
    const analysis::Digest digest = analysis::digest_of(result, path, *pool_);
    (is_new ? corpus_->runs.emplace_back() : corpus_->runs[place->second]) = digest;
    if (result.verdict > Verdict::warn) {
      launch_->say(
          fmt::format("{}: {}{}", member.hostname, name_of(result.verdict),
                      digest.faults.empty() ? "" : ", " + digest.faults.front().finding.code));
    }
  }

  void show_progress() {
    since_progress_ = {};
    std::pair<int, int> all;
    for (const auto& [node, own] : progress_)
      all = {all.first + own.first, all.second + own.second};
    launch_->say(fmt::format("node checks: {} of {} done; {} of {} nodes have finished", all.first,
                             all.second, digests_.size(), agents_->size()));
  }

  Launch* launch_;
  Agents* agents_;
  const ResultsFolder* folder_;
  double seconds_;
  analysis::Corpus* corpus_;
  analysis::Pool* pool_;
  std::deque<std::size_t> ready_;
  std::vector<std::size_t> fetching_;
  /// Each node's place in the corpus.
  std::map<std::size_t, std::size_t> digests_;
  std::map<std::size_t, std::pair<int, int>> progress_;
  Stopwatch since_progress_;
};

}  // namespace

void check_nodes(Launch& launch, const ResultsFolder& folder, double seconds,
                 analysis::Corpus& corpus, analysis::Pool& pool) {
  launch.say("checking " + count_text(launch.members.size(), "node"));
  NodeStage stage(launch, folder, seconds, corpus, pool);
  stage.await_results();
  if (corpus.runs.empty()) return;
  analysis::Fleet fleet = analysis::survey_fleet(corpus);
  if (const auto lagging = lagging_checks(fleet); !lagging.empty()) {
    stage.measure_again(lagging);
    fleet = analysis::survey_fleet(corpus);
  }
  launch.report.notes = notes_by_cause(fleet);
  std::map<std::string, Verdict> verdicts;
  for (const analysis::FleetNode& node : fleet.nodes) verdicts[node.run->hostname] = node.verdict;
  for (ClusterMember& member : launch.members)
    member.verdict = std::max(member.verdict, verdicts[member.hostname]);
}

}  // namespace gpuvet
