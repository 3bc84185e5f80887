#include "harness/output/report/cluster_text.hpp"

#include <fmt/format.h>

namespace gpuvet::analysis {
namespace {

const char* symptom_text(RailCause cause) {
  switch (cause) {
    case RailCause::slow:
      return "were slow";
    case RailCause::lossy:
      return "lost packets";
    case RailCause::mtu:
      return "got only small packets through";
    case RailCause::gpudirect:
      return "were slow or failed with GPU memory (GPUDirect)";
    case RailCause::wrong_data:
      return "corrupted data";
    case RailCause::down:
      return "are down";
    default:
      return "did not get through";
  }
}

}  // namespace

void describe(Finding& found, const FabricTrouble& trouble, const Note& note) {
  if (note.effect < Effect::warn) found.action.clear();
  using Kind = FabricTrouble::Kind;
  const char* symptom = symptom_text(trouble.cause);
  const std::string start = fmt::format("Transfers {} in {} of ports", symptom,
                                        count_text(trouble.places.size(), "pair"));
  if (trouble.kind == Kind::between) {
    found.summary =
        start +
        ". Each port passed with another partner, so the cause lies in the fabric between them.";
    if (trouble.cause == RailCause::slow)
      found.fix += " A fabric that is oversubscribed by design shows this too.";
  } else if (trouble.kind == Kind::passing) {
    found.summary = start + ", and passed when they were tried again.";
  } else if (trouble.kind == Kind::undecided) {
    found.summary = start + ". The fault may be in either port or in the fabric between them.";
  } else {
    found.summary = fmt::format(
        "The ports of several consecutive hosts {}, which points to their switch.", symptom);
  }
  constexpr std::size_t most_lines = 200;
  for (const FabricTrouble::Between& each : trouble.places) {
    if (found.evidence.size() == most_lines) break;
    found.evidence.push_back(
        fmt::format("rail {}, from {} to {}{}", each.rail, each.one, each.other,
                    each.gb_s > 0 ? ": " + amount_text(each.gb_s, "GB/s") : ""));
  }
}

void describe(Finding& found, const GroupTrouble& trouble, const Note& /*note*/) {
  const char* symptom =
      trouble.cause == RailCause::unreachable ? "hung or failed" : symptom_text(trouble.cause);
  found.summary = fmt::format(
      "NCCL's collectives {} among {}. {}", symptom, count_text(trouble.hostnames.size(), "node"),
      trouble.parts_pass ? "Smaller groups passed, so no single node is the cause."
                         : "The fault may be in any of these nodes or in the fabric.");
  found.evidence = {"the nodes: " + some_of(trouble.hostnames, 64)};
  found.evidence.insert(found.evidence.end(), trouble.evidence.begin(), trouble.evidence.end());
  if (!trouble.parts_pass && trouble.cause != RailCause::wrong_data) {
    found.fix =
        "Run with NCCL_DEBUG=INFO, and check that NCCL uses the rails: NCCL_IB_HCA, "
        "NCCL_SOCKET_IFNAME, "
        "/etc/nccl.conf, the plugin for EFA, and the firewall. With two nodes, run again with a "
        "third.";
  }
}

}  // namespace gpuvet::analysis
