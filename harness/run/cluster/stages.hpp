#pragma once

#include "harness/analysis/cluster/cluster.hpp"
#include "harness/analysis/cluster/rail_rounds.hpp"
#include "harness/model/check/descriptor.hpp"
#include "harness/run/cluster/agents.hpp"
#include "harness/run/cluster/results_folder.hpp"

/// The three stages of `gpuvet cluster`: each node by itself, the rails, and the collectives.
namespace gpuvet {

/// What the later stages need of a node's result, which is too large to keep.
struct ClusterMember {
  struct Expected {
    Bounds bounds;
    double limit = 0;
  };
  std::string hostname;
  bool has_result = false;
  Verdict verdict = Verdict::incomplete;
  Strings gpu_uuids;
  /// They have no fault and no other user, so the rails may be tried from their memory.
  bool has_healthy_gpus = false;
  bool has_mig = false;
  analysis::NodeNetwork network;
  /// By the collectives' metrics.
  std::map<std::string, Expected> collectives;
  Strings measured_again;
  /// Of the checks between nodes, to be added to its result.
  std::vector<Record> records;
};

/// What all stages work on.
struct Launch {
  Agents* agents = nullptr;
  const Catalogue* catalogue = nullptr;
  const Policy* policy = nullptr;
  /// Null for one that is not selected.
  const Descriptor* rails_check = nullptr;
  const Descriptor* collectives_check = nullptr;
  std::string inject;
  std::function<void(const std::string&)> say;
  std::vector<ClusterMember> members;
  analysis::Cluster report;
};

Strings hostnames_of(const Launch& launch);

/// Stores each node's result. The report's notes then point into `corpus` and `pool`.
void check_nodes(Launch& launch, const ResultsFolder& folder, double seconds,
                 analysis::Corpus& corpus, analysis::Pool& pool);
void test_rails(Launch& launch, const Descriptor& check);
void test_collectives(Launch& launch, const Descriptor& check);

/// The stop of a node that gave no answer to a step.
inline Stop silence_of(const Launch& launch, std::size_t node) {
  return launch.agents->loss(node).value_or(interrupted());
}

}  // namespace gpuvet
