
#include <set>

#include "harness/analysis/fleet/fleet.hpp"

namespace gpuvet::analysis {
namespace {

using Nodes = std::vector<const Digest*>;

/// How many cards have a value, and the nodes that they are in.
struct Holders {
  std::size_t cards = 0;
  Strings hostnames;
};
using ValueCounts = std::map<std::string, Holders>;

std::map<std::string, ValueCounts> count_settings(const Nodes& nodes) {
  std::map<std::string, ValueCounts> settings;
  const auto count = [](Holders& holders, const std::string& hostname) {
    ++holders.cards;
    if (holders.hostnames.empty() || holders.hostnames.back() != hostname) {
      holders.hostnames.push_back(hostname);
    }
  };
  for (const Digest* run : nodes) {
    for (const Card& card : run->cards) {
      for (const Setting& each : card.settings) {
        count(settings[*each.name][*each.value], run->hostname);
      }
    }
  }
  for (auto& [name, counts] : settings) {
    const std::string absent = value_when_absent(name);
    for (const Digest* run : nodes) {
      if (!absent.empty() && setting_of(run->cards.front(), name) == absent) {
        count(counts[absent], run->hostname);
      }
    }
  }
  return settings;
}

void note_drift(const Drift& drift, std::size_t model_count, Notes& notes) {
  const DriftOnNode detail{.drift = std::make_shared<Drift>(drift),
                           .among_other_models = model_count > 1};
  for (const std::string& hostname : drift.hostnames) {
    notes.push_back({.code = "fleet.drift", .detail = detail, .place = {.hostname = hostname}});
  }
}

void note_lost_gpus(const Nodes& nodes, Notes& notes) {
  CardRuns all;
  for (const Digest* run : nodes) all.push_back({.run = run});
  const std::size_t usual = usual_gpu_count(all);
  for (const Digest* run : nodes) {
    if (!run->lists_all_gpus || !has_lost_gpus(gpu_count(*run), usual)) continue;
    notes.push_back({.code = "fleet.gpu_missing",
                     .detail = FewerGpusThanPeers{.count = gpu_count(*run), .usual = usual},
                     .place = {.hostname = run->hostname},
                     .weight = fault_weight});
  }
}

}  // namespace

void find_drift(Fleet& fleet) {
  // By name, so that MIG on a few nodes is drift, and not a fleet of its own.
  std::map<std::string, Nodes> by_model;
  for (const FleetNode& node : fleet.nodes) {
    const std::vector<Card>& cards = node.run->cards;
    by_model[cards[cards.size() / 2].model->name].push_back(node.run);
  }
  for (const auto& [model, nodes] : by_model) {
    note_lost_gpus(nodes, fleet.notes);
    for (const auto& [name, counts] : count_settings(nodes)) {
      const auto usual = std::ranges::max_element(
          counts, {}, [](const auto& entry) { return entry.second.cards; });
      for (const auto& [value, holders] : counts) {
        if (value == usual->first) continue;
        fleet.drifts.push_back({.setting = name,
                                .value = value,
                                .usual = usual->first,
                                .model = model,
                                .hostnames = holders.hostnames,
                                .nodes = nodes.size()});
        note_drift(fleet.drifts.back(), by_model.size(), fleet.notes);
      }
    }
  }
}

}  // namespace gpuvet::analysis
