#pragma once

#include "harness/model/check/descriptor.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::host {

/// Completes a passive check of the host.
inline Descriptor of_host(Descriptor check, Findings (*rule)(const Node&, const Host&)) {
  check.level = Level::quick;
  check.execution = {.per_node = true};
  check.assess = [rule](const Evidence& evidence) {
    const Node& node = evidence.result.node;
    Findings findings = rule(node, node.system.host.value_or(Host{}));
    if (is_import(evidence.result.run) && sight_of(findings) == Sight::none)
      return driver::unseen(
          "The imported log has no such message, and imported files have no counters.");
    return findings;
  };
  return check;
}

}  // namespace gpuvet::host
