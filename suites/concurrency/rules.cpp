#include "suites/concurrency/rules.hpp"

#include <fmt/format.h>

namespace gpuvet::concurrency {

Findings launch_blocking(const Evidence& evidence) {
  if (variable("CUDA_LAUNCH_BLOCKING", evidence.result.node.environment) != "1") return {};
  return {finding("environment.serialises",
                  "CUDA_LAUNCH_BLOCKING=1 makes each launch wait for its kernel.")};
}

Findings too_little_overlap(const Evidence& evidence, const std::string& shortfall,
                            const std::string& code) {
  constexpr int default_queues = 8;
  const std::string queues =
      variable("CUDA_DEVICE_MAX_CONNECTIONS", evidence.result.node.environment);
  Findings findings = launch_blocking(evidence);
  if (findings.empty() && parse_integer(queues).value_or(default_queues) < default_queues) {
    findings.push_back(finding(
        "environment.serialises",
        fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={} makes streams share work queues.", queues)));
  }
  if (findings.empty())
    findings.push_back(finding(code, "Work that should overlap on the GPU did not."));
  findings.front().evidence.push_back(evidence.record.id + ": " + shortfall);
  return findings;
}

Findings expect_at_once(const Evidence& evidence, int least) {
  const double found = metric_value(evidence.record, "at_once");
  if (found >= least) return {};
  return too_little_overlap(evidence,
                            fmt::format("{:g} kernels ran at once; {} expected", found, least));
}

Findings expect_order(const Evidence& evidence, const std::string& summary) {
  if (detail_of<bool>(evidence.record, "order_kept")) return {};
  return {finding("concurrency.out_of_order", summary)};
}

MetricSpec kernels_at_once(std::string counts) {
  return {.name = "at_once", .unit = "kernels", .counts = std::move(counts), .assessed = true};
}

}  // namespace gpuvet::concurrency
