#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/analysis/digest/column.hpp"
#include "harness/analysis/digest/corpus.hpp"

namespace gpuvet::analysis {

/// How one check went on one node, mildest first. `low` is over half of the way to `slow`.
enum class Heat : std::uint8_t { absent, fine, low, warn, incomplete, slow, fail };
constexpr auto names(Heat /*unused*/) {
  return std::array{"absent", "fine", "low", "warn", "incomplete", "slow", "fail"};
}

/// One figure over all cards of one model.
struct Distribution {
  const Series* series = nullptr;
  Reference reference;
  std::size_t cards = 0;
  std::size_t nodes = 0;
  std::size_t slow_cards = 0;
  double lowest = 0;
  double highest = 0;
  /// The value beyond which a card is slow.
  double threshold = 0;
  /// The median share of the physical limit; zero where none is known.
  double share = 0;
  /// Equal steps over the values and the threshold.
  std::vector<int> histogram;
};

struct ModelGroup {
  const Model* model = nullptr;
  std::size_t cards = 0;
  std::vector<Distribution> figures;
};

struct FleetNode {
  const Digest* run = nullptr;
  /// Its own verdict, or worse by what the fleet shows of it.
  Verdict verdict = Verdict::pass;
  /// By Fleet::checks.
  std::vector<Heat> heat;
  /// The figure that comes nearest to its threshold, or goes furthest beyond. Null if none was
  /// compared.
  const Series* weakest = nullptr;
  double weakest_change = 0;
  double weakest_reach = 0;
};

struct Fleet {
  Provenance provenance;
  std::vector<FleetNode> nodes;
  /// What stands of each node that has several results. FleetNode::run may point here.
  std::vector<std::shared_ptr<const Digest>> standings;
  Strings checks;
  std::vector<ModelGroup> groups;
  std::vector<Drift> drifts;
  Notes notes;
  Verdict verdict = Verdict::incomplete;
};

/// What becomes of runs with --inject.
enum class Injected : std::uint8_t { judged, left_out };

/// The corpus and its Pool must outlive the fleet.
/// Each of `expected_nodes` must have a result.
Fleet survey_fleet(const Corpus& corpus, const Strings& expected_nodes = {},
                   Injected injected = Injected::judged);

// The steps.

/// Adds each node with what stands of its results, and notes its verdict.
void add_nodes(const std::vector<const Digest*>& oldest_first, Fleet& fleet);
/// A note for a result that failed, is incomplete or warns.
void note_own_verdict(const Digest& run, Notes& notes);
void find_drift(Fleet& fleet);
void find_outvoted_bits(const Histories& same_model, Notes& notes);
/// Adds the group, and marks its nodes.
void find_slow_cards(Fleet& fleet, const Histories& same_model);
/// Notes a figure that is low on most cards of a model.
void judge_as_a_whole(const Model& model, const Distribution& figure, const Column& column,
                      Notes& notes);

}  // namespace gpuvet::analysis
