#pragma once

#include "harness/analysis/acceptance/run_summary.hpp"
#include "harness/analysis/fleet/fleet.hpp"
#include "harness/model/check/descriptor.hpp"

/// Whether a node or a delivery can be signed off.
namespace gpuvet::analysis {

/// The worst last.
enum class Decision : std::uint8_t { accepted, untested, rejected };
constexpr auto names(Decision /*unused*/) {
  return std::array{"accepted", "untested", "rejected"};
}

struct SummarizedRun {
  const Digest* digest = nullptr;
  const RunSummary* summary = nullptr;
};

/// A failure, with what a return needs.
struct Defect {
  Note note;
  /// As they were when it was seen. Empty if it concerns the node as a whole.
  std::vector<Part> parts;
  /// The file that shows it.
  std::string source;
};

struct DeliveredNode {
  std::string hostname;
  Decision decision = Decision::untested;
  Verdict verdict = Verdict::incomplete;
  /// Oldest first. Empty for a node that gave no result.
  std::vector<SummarizedRun> runs;
  /// What stands of them, and the run that shows the node as it is now.
  const Digest* standing = nullptr;
  const RunSummary* current = nullptr;
  std::vector<Defect> defects;
};

/// The nodes that have the same for an item of the order.
struct OrderLine {
  OrderReading reading;
  Strings hostnames;
};

/// The checks of one category that gave an answer.
struct TestedCategory {
  std::string name;
  Strings checks;
  std::size_t nodes = 0;
  /// The least and the most of one node, over all of its runs.
  double least_seconds = 0;
  double most_seconds = 0;
};

struct NotTested {
  std::string reason;
  Strings checks;
  Strings hostnames;
};

struct WaiverUse {
  Waiver waiver;
  /// Those on which it keeps a finding out of the verdict.
  Strings hostnames;
};

struct AcceptanceTerms {
  /// The least level at which each GPU must have had a whole run.
  Level level = Level::standard;
  Strings expected_nodes;
  /// Empty where each result is judged by its own policy.
  std::string policy_path;
  std::string policy_sha256;
  std::map<std::string, std::string> labels;
  /// When the report is made, which decides whether a waiver has expired.
  std::string date;
};

struct Acceptance {
  AcceptanceTerms terms;
  /// The nodes' `standing` points into it.
  Fleet fleet;
  std::vector<DeliveredNode> nodes;
  std::vector<OrderLine> order;
  std::vector<TestedCategory> tested;
  std::vector<NotTested> not_tested;
  std::vector<WaiverUse> waivers;
  Notes notes;
  Verdict verdict = Verdict::incomplete;
};

/// By the file's path.
using RunSummaries = std::map<std::string, RunSummary>;

/// The corpus, its Pool and the summaries must outlive the answer.
Acceptance decide_acceptance(const Corpus& corpus, const RunSummaries& summaries,
                             AcceptanceTerms terms, const Catalogue& catalogue);

/// Fills in the order, what was and was not tested, and the waivers, from the nodes.
void describe_scope(Acceptance& acceptance, const Catalogue& catalogue);

}  // namespace gpuvet::analysis
