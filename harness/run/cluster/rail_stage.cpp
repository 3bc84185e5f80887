#include <fmt/format.h>

#include <cmath>

#include "harness/model/policy/rails.hpp"
#include "harness/run/cluster/stages.hpp"

namespace gpuvet {
namespace {

using analysis::Crossing;

/// Takes a set of connections through their three phases.
class Connections {
 public:
  Connections(Launch& launch, const Descriptor& check, const std::vector<std::size_t>& nodes,
              std::vector<Crossing>& crossings)
      : launch_(&launch), check_(&check), endpoints_(2 * crossings.size()) {
    for (Crossing& each : crossings) {
      add_end(each.from, nodes, each.is_probe ? LegRole::probe : LegRole::send);
      add_end(each.to, nodes, each.is_probe ? LegRole::answer : LegRole::receive);
    }
  }

  void run_up_to(Phase last) {
    for (const Phase phase : {Phase::open, Phase::connect, Phase::measure}) {
      if (phase > last) return;
      std::map<std::size_t, AgentOrder> orders;
      for (const auto& [node, ports] : ports_) {
        for (const auto& [port, ends] : ports) {
          AgentOrder& order =
              orders.try_emplace(node, AgentOrder{.task = Task::take_steps, .checks = {check_->id}})
                  .first->second;
          order.steps.push_back(step_for(node, port, ends, phase));
        }
      }
      take(launch_->agents->take_steps(orders, 2 * check_->deadline_seconds), phase);
    }
  }

 private:
  /// Each is next to its other end in ends_, so that one's place differs in the lowest bit.
  struct End {
    Crossing::End* seen;
    LegRole role;
  };

  void add_end(Crossing::End& end, const std::vector<std::size_t>& nodes, LegRole role) {
    ports_[nodes.at(end.id.node)][end.port].push_back(ends_.size());
    ends_.push_back({.seen = &end, .role = role});
  }

  [[nodiscard]] NetworkStep step_for(std::size_t node, const std::string& port,
                                     const std::vector<std::size_t>& ends, Phase phase) const {
    NetworkStep step{.phase = phase,
                     .port = port,
                     .with_gpu = launch_->members[node].has_healthy_gpus &&
                                 network_of(*launch_->policy).gpudirect != false};
    for (const std::size_t end : ends) {
      step.legs.push_back({.role = ends_[end].role, .gid_index = ends_[end].seen->gid_index});
      // Nobody waits for an end that has failed.
      if (!ends_[end ^ 1U].seen->seen.stop) step.legs.back().peer = endpoints_[end ^ 1U];
    }
    return step;
  }

  /// Whether the port goes on.
  bool take_reply(const Reply& reply, const std::vector<std::size_t>& ends, Phase phase) {
    const Record& record = reply.records.front();
    const std::vector<Endpoint> endpoints = reply.handshake.value_or(Handshake{}).endpoints;
    const bool is_whole = !record.stop && record.transfers.size() == ends.size() &&
                          (phase != Phase::open || endpoints.size() == ends.size());
    for (std::size_t i = 0; i < ends.size(); ++i) {
      Crossing::End& end = *ends_[ends[i]].seen;
      if (!is_whole) {
        end.seen.stop = record.stop.value_or(Stop{
            .code = "worker.rubbish", .summary = "The worker's reply is missing a connection."});
        continue;
      }
      end.seen = record.transfers[i];
      if (phase != Phase::open) continue;
      endpoints_[ends[i]] = endpoints[i];
      end.has_gpu_memory = endpoints[i].gpu.address != 0;
    }
    return is_whole;
  }

  void take(const Agents::Replies& replies, Phase phase) {
    for (auto& [node, ports] : ports_) {
      const auto answered = replies.find(node);
      const Reply silence{.records = {{.stop = silence_of(*launch_, node)}}};
      std::size_t step = 0;
      for (auto port = ports.begin(); port != ports.end(); ++step) {
        const bool goes_on = take_reply(
            answered == replies.end() ? silence : answered->second[step], port->second, phase);
        port = goes_on ? std::next(port) : ports.erase(port);
      }
    }
  }

  Launch* launch_;
  const Descriptor* check_;
  std::vector<End> ends_;
  std::vector<std::optional<Endpoint>> endpoints_;
  /// For each node and port, the places of its ends.
  std::map<std::size_t, std::map<std::string, std::vector<std::size_t>>> ports_;
};

Record record_of(analysis::NodeRails seen, const Descriptor& check) {
  Record record{.id = check.id,
                .version = check.version,
                .verification = Verification{},
                .transfers = std::move(seen.transfers),
                .rails = std::move(seen.outcomes)};
  if (record.rails.empty()) {
    record.stop = {.code = "check.not_applicable",
                   .summary = "The node has no RDMA port that supports reliable connections (RC)."};
    return record;
  }
  // Wrong values are in the transfers, since the node that finds them need not be at fault.
  for (const Transfer& each : record.transfers) record.verification->bytes += each.verified_bytes;
  std::vector<double> rates;
  std::vector<double> latencies;
  for (const RailOutcome& rail : record.rails) {
    if (const double rate = std::min(rail.send_gb_s, rail.receive_gb_s); rate > 0) {
      rates.push_back(rate);
      latencies.push_back(rail.latency_us);
    }
  }
  if (rates.empty()) return record;
  for (const MetricSpec& spec : check.metrics) {
    record.metrics.push_back({.name = spec.name,
                              .unit = spec.unit,
                              .better = spec.better,
                              .value = spec.better == Better::lower ? std::ranges::max(latencies)
                                                                    : std::ranges::min(rates),
                              .counts = spec.counts});
  }
  return record;
}

}  // namespace

void test_rails(Launch& launch, const Descriptor& check) {
  std::vector<std::size_t> nodes;
  std::vector<analysis::NodeNetwork> networks;
  Strings hostnames;
  for (std::size_t node = 0; node < launch.members.size(); ++node) {
    ClusterMember& member = launch.members[node];
    if (!member.has_result) continue;
    nodes.push_back(node);
    networks.push_back(std::move(member.network));
    hostnames.push_back(member.hostname);
  }
  const Stopwatch watch;
  int shown_round = -1;
  const auto cross = [&](int round, std::vector<Crossing>& crossings) {
    if (round == analysis::opening_round) {
      launch.say("rails: opening " + count_text(crossings.size(), "port"));
    } else if (crossings.front().is_probe) {
      launch.say("rails: checking whether the unreachable ports are cabled to another rail");
    } else if (std::exchange(shown_round, round) != round) {
      launch.say(fmt::format("rails, round {}: {} of ports", round + 1,
                             count_text(crossings.size(), "pair")));
    }
    Connections(launch, check, nodes, crossings)
        .run_up_to(round == analysis::opening_round ? Phase::open : Phase::measure);
  };
  const analysis::RailEvidence evidence =
      analysis::run_rail_rounds(analysis::map_rails(networks), cross);
  // Their contexts would be in NCCL's way.
  for (const std::size_t node : nodes) launch.agents->tell(node, Task::stop_steps);
  launch.report.rounds = evidence.rounds;
  launch.report.rounds_seconds = std::round(watch.seconds() * 10) / 10;
  analysis::RailBlame blame = analysis::assign_blame(evidence, hostnames);
  std::ranges::move(blame.notes, std::back_inserter(launch.report.notes));
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    ClusterMember& member = launch.members[nodes[i]];
    Record& record = member.records.emplace_back(record_of(std::move(blame.nodes[i]), check));
    if (!record.stop) record.seconds = launch.report.rounds_seconds;
    if (std::ranges::any_of(record.rails, [](const RailOutcome& rail) {
          return rail.cause != RailCause::none && !rail.minor;
        }))
      member.verdict = std::max(member.verdict, Verdict::incomplete);
  }
}

}  // namespace gpuvet
