#pragma once

#include <vector>

#include "harness/analysis/digest/digest.hpp"

/// Cards over several runs.
namespace gpuvet::analysis {

/// One card in one run.
struct CardRun {
  const Digest* run = nullptr;
  const Card* card = nullptr;
};
using CardRuns = std::vector<CardRun>;

/// The runs of each card, oldest first, in the order in which the cards first appear.
std::vector<CardRuns> histories_of(const std::vector<Digest>& runs);

using Histories = std::vector<const CardRuns*>;
/// The largest group first.
std::vector<Histories> by_model(const Histories& histories);

inline const Card& newest_card(const CardRuns& history) {
  return *history.back().card;
}

inline const Model* model_of(const Histories& group) {
  return newest_card(*group.front()).model;
}

/// The median over the runs; of two counts that are equally common, the higher.
std::size_t usual_gpu_count(const CardRuns& runs);

struct BitsHolder {
  CardRun seen;
  const CheckBits* bits = nullptr;
};

/// For each check that has digests, a run that has those which most have.
std::map<std::string, BitsHolder> commonest_bits(const CardRuns& runs);

/// Where some runs come from.
struct Provenance {
  /// Of a cluster that is held against another. Empty for a before and an after.
  std::string name;
  std::size_t results = 0;
  Strings hostnames;
  std::string first_started;
  std::string last_started;
};

/// Of at least one run, the oldest first.
Provenance provenance_of(const std::vector<Digest>& runs);

}  // namespace gpuvet::analysis
