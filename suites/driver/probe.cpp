#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

Findings assess_probe(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  // An interrupt is no fault of the driver's, and the checks that it cut short say so themselves.
  const bool closing_failed = node.closing_stop && node.closing_stop->code != interrupted().code;
  if (!node.probe_stop && !closing_failed) return {};
  Finding stopped = finding_from(node.probe_stop.value_or(node.closing_stop.value_or(Stop{})));
  if (stopped.code == "driver.hang") {
    stopped.evidence = stopped.evidence + log_lines(node, {EventKind::xid, EventKind::off_the_bus});
  }
  return {stopped};
}

}  // namespace

Descriptor probe() {
  return gate(
      {.purpose = "The node's system information can be read, and the driver does not hang.",
       .method = "Queries the driver and reads its files in separate processes, one step at a "
                 "time, with a timeout on each step.",
       .always_blocks = true,
       .imports = {Content::nvidia_smi, Content::nvidia_smi_error, Content::kernel_log,
                   Content::bug_report, Content::tests},
       .assess = assess_probe});
}

}  // namespace gpuvet::driver
