#include "harness/run/cluster/launcher.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <future>
#include <span>
#include <thread>

#include "harness/base/dates.hpp"
#include "harness/base/files.hpp"
#include "harness/base/output_file.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/result/codec.hpp"

namespace gpuvet {
namespace {

const Descriptor* check_across(const Catalogue& checks, AcrossNodes how) {
  const auto found = std::ranges::find(
      checks, how, [](const Descriptor& check) { return check.execution.across_nodes; });
  return found == checks.end() ? nullptr : &*found;
}

analysis::Note note_of(const Finding& found, const std::string& hostname = {},
                       const std::string& check = {}) {
  return {.code = found.code,
          .effect = effect_of(found),
          .detail = found,
          .place = {.hostname = hostname},
          .check = check,
          .weight = analysis::fault_weight};
}

/// Adds the records between nodes to its stored result, and gives their findings.
analysis::Notes complete_result(const Launch& launch, ClusterMember& member,
                                analysis::ClusterNode& node) {
  auto result = from_json_text<Result>(read_file(node.file), node.file);
  result.run.opt_ins.emplace_back(cluster_command);
  if (&member == launch.members.data() && !launch.inject.empty())
    result.run.injected = launch.inject;
  const std::size_t added = member.records.size();
  for (Record& record : member.records) {
    if (!record.rails.empty()) node.rails = record.rails;
    result.checks.push_back(std::move(record));
  }
  Policy policy = result.policy.value_or(*launch.policy);
  result = judge(std::move(result), std::move(policy), *launch.catalogue);
  OutputFile(node.file).write(to_json_document(result));
  node.verdict = result.verdict;
  analysis::Notes notes;
  for (const Record& record : std::span(result.checks).last(added)) {
    if (record.stop && record.stop->code == "cluster.not_cleared") continue;
    for (const Finding& each : record.findings) {
      // The launcher says these once, and not for each port.
      const bool is_said = each.code == "cluster.node_lost" || each.code == interrupted().code;
      if (!is_said && each.caused_by.empty() &&
          (effect_of(each) >= Effect::warn || each.code == "nccl.absent"))
        notes.push_back(note_of(each, member.hostname, record.id));
    }
  }
  for (const Finding& each : result.findings) {
    if (each.code == "run.injected") notes.push_back(note_of(each, member.hostname));
  }
  return notes;
}

/// On several threads, since writing a thousand results takes minutes of a CPU.
void complete_results(Launch& launch) {
  constexpr unsigned most_threads = 8;
  std::vector<analysis::Notes> notes(launch.members.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t node = next++; node < notes.size(); node = next++) {
      if (launch.members[node].has_result)
        notes[node] = complete_result(launch, launch.members[node], launch.report.nodes[node]);
    }
  };
  std::vector<std::future<void>> threads(
      std::clamp(std::thread::hardware_concurrency(), 1U, most_threads));
  for (std::future<void>& each : threads) each = std::async(work);
  for (std::future<void>& each : threads) each.get();
  for (analysis::Notes& own : notes)
    std::ranges::move(own, std::back_inserter(launch.report.notes));
}

void note_what_was_not_tested(Launch& launch) {
  analysis::Cluster& report = launch.report;
  for (std::size_t node = 0; node < launch.members.size(); ++node) {
    if (const auto& loss = launch.agents->loss(node))
      report.notes.push_back(note_of(finding_from(*loss), launch.members[node].hostname));
  }
  const bool any_ran = report.rounds > 0 ||
                       std::ranges::any_of(report.collectives, [](const analysis::GroupRun& run) {
                         return run.own_faults.empty();
                       });
  const auto is_unjudged = [](const ClusterMember& member) {
    return std::ranges::none_of(member.collectives, [](const auto& entry) {
      return entry.second.limit > 0 || entry.second.bounds.min;
    });
  };
  if (any_ran && !report.collectives.empty() && std::ranges::all_of(launch.members, is_unjudged)) {
    report.notes.push_back(
        note_of(finding("cluster.unjudged",
                        "No node shows an RDMA adapter, so the results of the collectives were "
                        "verified, but their speed was not judged.")));
  }
  if (launch.agents->is_interrupted()) {
    report.notes.push_back(note_of(finding_from(interrupted())));
  } else if (launch.rails_check == nullptr && launch.collectives_check == nullptr) {
    report.notes.push_back(
        note_of(finding("run.partial", "The selection leaves out every check between nodes.")));
  } else if (!any_ran) {
    report.notes.push_back(note_of(
        finding("cluster.too_few_nodes", "Nothing was tested between nodes.",
                {"that needs two nodes with RDMA adapters, or two healthy nodes with NCCL"})));
  }
}

}  // namespace

Strings hostnames_of(const Launch& launch) {
  Strings names;
  for (const ClusterMember& member : launch.members) names.push_back(member.hostname);
  return names;
}

void run_cluster(Engine& engine, const RemoteHosts& hosts, const ClusterOptions& options,
                 const Catalogue& catalogue, const ResultsFolder& folder,
                 const Interrupts& interrupts, ClusterRun& run) {
  const Stopwatch since_start;
  Launch launch{
      .catalogue = &catalogue,
      .policy = &options.policy,
      .rails_check = check_across(options.checks, AcrossNodes::by_rail),
      .collectives_check = check_across(options.checks, AcrossNodes::by_node),
      .inject = options.inject,
      .say = options.say,
      .report = {.started = timestamp(std::time(nullptr)), .engine = engine.settings().name}};
  for (const RemoteHost& host : hosts) launch.members.push_back({.hostname = host.name});
  Agents agents(engine, hosts, options.arguments, interrupts, [&](std::size_t node) {
    options.say(hosts[node].name + ": " + silence_of(launch, node).summary);
  });
  launch.agents = &agents;

  // --timeout-scale is not for this one, which the user sets.
  check_nodes(launch, folder,
              60.0 * engine.settings().limit_minutes / engine.settings().timeout_scale, run.corpus,
              run.pool);
  if (launch.rails_check != nullptr) test_rails(launch, *launch.rails_check);
  if (launch.collectives_check != nullptr) test_collectives(launch, *launch.collectives_check);
  agents.close();

  for (std::size_t node = 0; node < hosts.size(); ++node) {
    const ClusterMember& member = launch.members[node];
    launch.report.nodes.push_back(
        {.hostname = member.hostname,
         .file = member.has_result ? folder.result_of(member.hostname) : "",
         .gpus = member.gpu_uuids.size(),
         .measured_again = member.measured_again});
    if (!agents.log(node).empty())
      OutputFile(folder.log_of(member.hostname)).write(agents.log(node));
  }
  options.say("storing the results");
  complete_results(launch);
  note_what_was_not_tested(launch);
  launch.report.seconds = std::round(since_start.seconds() * 10) / 10;
  conclude(launch.report);
  run.report = std::move(launch.report);
}

}  // namespace gpuvet
