
#include <map>
#include <set>
#include <unordered_map>

#include "harness/analysis/compare/matching.hpp"

namespace gpuvet::analysis {
namespace {

/// For the key of each card, the fullest earlier run that has it.
using Owners = std::unordered_map<std::string, const Digest*>;

Owners owners_of(const Corpus& corpus) {
  Owners owners;
  for (const Digest& run : corpus.runs) {
    for (const Card& card : run.cards) {
      const Digest*& owner = owners[card.key];
      if (owner == nullptr || gpu_count(run) >= gpu_count(*owner)) owner = &run;
    }
  }
  return owners;
}

/// The earlier run with one of these GPUs, or else with this host name. Null for a new machine.
const Digest* same_machine(const Owners& owners, const Digest& run) {
  const Digest* earlier = nullptr;
  // The node's own card comes first, so a GPU overrules the name.
  for (const Card& card : run.cards) {
    if (const auto found = owners.find(card.key); found != owners.end()) earlier = found->second;
  }
  return earlier;
}

std::vector<const Card*> gpus_only_in(const Digest& one, const Digest& other) {
  std::vector<const Card*> cards;
  for (const Card& card : one.cards) {
    if (is_gpu(card) && std::ranges::count(other.cards, card.key, &Card::key) == 0) {
      cards.push_back(&card);
    }
  }
  return cards;
}

SettingValues uuids_of(const std::vector<const Card*>& cards) {
  SettingValues uuids;
  for (const Card* card : cards) uuids.emplace_back(card->place.gpu, 0);
  return uuids;
}

Note loss_of_gpus(const Digest& run, GpusLost detail, Place place = {}) {
  place.hostname = run.hostname;
  detail.source = run.source;
  detail.count = gpu_count(run);
  return {.code = "compare.gpu_lost",
          .detail = std::move(detail),
          .place = std::move(place),
          .weight = 2 * fault_weight};
}

std::map<std::string, std::size_t> usual_gpu_counts(const Corpus& corpus) {
  std::map<std::string, CardRuns> nodes;
  for (const Digest& run : corpus.runs)
    nodes[run.cards.back().model->name].push_back({.run = &run});
  std::map<std::string, std::size_t> counts;
  for (const auto& [model, runs] : nodes) counts[model] = usual_gpu_count(runs);
  return counts;
}

/// Gives whether the two have a GPU in common, or are known by their name alone.
bool compare_machine(const Digest& earlier, const Digest& run, std::set<std::string>& reported,
                     Comparison& comparison) {
  const auto gone = gpus_only_in(earlier, run);
  const auto come = gpus_only_in(run, earlier);
  const bool shares_gpus = come.size() < gpu_count(run);
  if (gone.size() > come.size() && !come.empty()) {
    if (reported.insert(run.hostname).second) {
      GpusLost detail{.expected = gpu_count(earlier)};
      for (const Card* card : gone) detail.gone.push_back(card->place.gpu);
      comparison.notes.push_back(loss_of_gpus(run, std::move(detail)));
    }
    return shares_gpus;
  }
  std::vector<const Card*> news;
  for (const Card* card : gone) {
    if (reported.insert(card->key).second) news.push_back(card);
  }
  if (come.empty()) {
    for (const Card* card : news) {
      comparison.notes.push_back(loss_of_gpus(run, {.expected = gpu_count(earlier)}, card->place));
    }
  } else if (shares_gpus && !news.empty()) {
    comparison.stack.push_back({.setting = std::string(gpu_setting),
                                .before = uuids_of(gone),
                                .after = uuids_of(come),
                                .places = {{.hostname = run.hostname}}});
  }
  return shares_gpus || gpu_count(run) == 0;
}

}  // namespace

void compare_inventory(const Corpus& before, const Corpus& after, Comparison& comparison) {
  const Owners owners = owners_of(before);
  auto usual_counts = usual_gpu_counts(before);
  std::set<std::string> reported;
  std::set<std::string> present;
  bool same_cluster = false;
  for (const Digest& run : after.runs) {
    const Digest* earlier = same_machine(owners, run);
    if (earlier != nullptr) {
      present.insert(earlier->hostname);
      same_cluster = compare_machine(*earlier, run, reported, comparison) || same_cluster;
      continue;
    }
    const std::size_t usual = usual_counts[run.cards.back().model->name];
    if (run.lists_all_gpus && has_lost_gpus(gpu_count(run), usual) &&
        reported.insert(run.hostname).second) {
      comparison.notes.push_back(loss_of_gpus(run, {.expected = usual, .other_machine = true}));
    }
  }
  // One file may be held against a whole cluster.
  if (!same_cluster || !after.from_folder) return;
  for (const Digest& run : after.runs) present.insert(run.hostname);
  for (const Digest& run : before.runs) {
    if (!present.insert(run.hostname).second) continue;
    comparison.notes.push_back({.code = "compare.node_absent",
                                .place = {.hostname = run.hostname},
                                .weight = fault_weight});
  }
}

}  // namespace gpuvet::analysis
