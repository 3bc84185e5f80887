#include "suites/health/pcie_errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "suites/health/rules.hpp"

namespace gpuvet::health {

BusGpu on_bus(const Evidence& evidence) {
  const auto& gpus = evidence.result.node.system.bus_gpus;
  const auto found = std::ranges::find(gpus, evidence.gpu.pci_bus_id, &BusGpu::bus_id);
  return found == gpus.end() ? BusGpu{} : *found;
}

Findings pcie_errors(const Evidence& evidence) {
  // Healthy GPUs in the field show up to a few dozen replays since their reset.
  constexpr std::int64_t most_retries_in_a_run = 8;
  constexpr std::int64_t most_retries_since_boot = 10'000;
  BusGpu bus = on_bus(evidence);
  if (bus.pcie_errors_after.empty()) bus.pcie_errors_after = bus.pcie_errors;
  auto& now = bus.pcie_errors_after;
  const Readings values(evidence.gpu);
  const std::int64_t replays = values.most(Reading::pcie_replays);
  const std::int64_t new_retries = std::max(values.growth(Reading::pcie_replays),
                                            now["correctable"] - bus.pcie_errors["correctable"]);
  const std::int64_t retries = std::max(replays, now["correctable"]);
  const std::optional<std::int64_t> limit = limits_of(evidence).link_errors;
  Findings findings = over_limit(evidence, retries, limit, "PCIe retries");
  if (now["fatal"] <= 0 && now["nonfatal"] <= 0 &&
      (limit || (new_retries <= most_retries_in_a_run && retries <= most_retries_since_boot))) {
    return findings;
  }
  const Strings lines{
      identity(evidence.gpu),
      fmt::format("AER since boot, with the ports above it: {} correctable, {} non-fatal, {} fatal",
                  now["correctable"], now["nonfatal"], now["fatal"]),
      fmt::format("replays since its reset: {}; retries during the run: {}", replays, new_retries)};
  findings.push_back(
      now["fatal"] > 0
          ? finding("health.pcie_fatal", "The GPU's PCIe path has had fatal errors.", lines)
          : finding("health.pcie_errors", "The GPU's PCIe path has errors.", lines));
  return findings;
}

}  // namespace gpuvet::health
