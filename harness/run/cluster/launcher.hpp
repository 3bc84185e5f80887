#pragma once

#include "harness/run/cluster/stages.hpp"

namespace gpuvet {

struct ClusterOptions {
  ArgumentsFor arguments;
  /// With the defaults merged in.
  Policy policy;
  /// The selected checks; those between nodes are the launcher's to run.
  Catalogue checks;
  /// To inject on the first host.
  std::string inject;
  /// Gets the progress.
  std::function<void(const std::string&)> say;
};

/// The report, and all that its notes point into.
struct ClusterRun {
  analysis::Pool pool;
  analysis::Corpus corpus;
  analysis::Cluster report;
};

/// Checks each node, then the rails, then the collectives, and stores each node's result. Whatever
/// the hosts do ends up in the report. Throws InputError if the folder cannot be written.
void run_cluster(Engine& engine, const RemoteHosts& hosts, const ClusterOptions& options,
                 const Catalogue& catalogue, const ResultsFolder& folder,
                 const Interrupts& interrupts, ClusterRun& run);

}  // namespace gpuvet
