#include "suites/health/rules.hpp"

#include <fmt/format.h>

namespace gpuvet::health {

void add_unreadable(Findings& findings, const Evidence& evidence,
                    const std::vector<Reading>& readings) {
  Strings errors;
  for (const auto& health : {evidence.gpu.health, evidence.gpu.health_after}) {
    for (const auto& [name, error] : health.value_or(Health{}).errors) {
      const auto which = from_name<Reading>(name);
      if (!which || std::ranges::count(readings, *which) > 0)
        errors.push_back(fmt::format("{}: {}", name, error));
    }
  }
  if (contains(join(errors, "\n"), "GPU is lost")) {
    findings.push_back(after_root_cause(
        driver::lost_gpu(evidence.result.node, {identity(evidence.gpu)}), evidence.result));
  } else if (any_glob_matches({"*requires reset*", "*nvml error 16\n*"},
                              lower_case(join(errors, "\n") + "\n"))) {
    findings.push_back(
        finding("health.reset_required", "The driver says that the GPU needs a reset.", errors));
  } else if (!errors.empty()) {
    findings.push_back(finding("health.unreadable",
                               "Some of the GPU's health readings could not be read.", errors));
  }
  if (const auto& stop = evidence.result.node.closing_stop) {
    findings.push_back(after_root_cause(finding_from(*stop), evidence.result));
  }
}

Descriptor of_readings(Descriptor check, const std::vector<Reading>& readings, const Rule& rule) {
  check.level = Level::quick;
  check.imports = {Content::nvidia_smi};
  check.always_counts = true;
  check.requirements.nvml = true;
  check.assess = [readings, rule](const Evidence& evidence) {
    const Readings values(evidence.gpu);
    const bool applies =
        std::ranges::any_of(readings, [&](Reading each) { return values.has(each); });
    Findings findings = applies ? rule(evidence, values) : Findings{};
    add_unreadable(findings, evidence, readings);
    return applies || !findings.empty() ? findings
                                        : not_applicable("The GPU does not report this.");
  };
  return check;
}

Findings over_limit(const Evidence& evidence, std::int64_t value, std::optional<std::int64_t> limit,
                    const char* what) {
  if (!limit || value <= *limit) return {};
  return {finding("health.over_limit",
                  fmt::format("The GPU has had {} {}; the policy allows {}.", value, what, *limit),
                  {identity(evidence.gpu)})};
}

Finding asked_recovery(std::int64_t action, Strings evidence) {
  switch (action) {
    case 2:
    case 7:
      return finding("health.reboot_required", "The driver says that the node needs a reboot.",
                     std::move(evidence));
    case 3:
      return finding("health.drain_required",
                     "The driver says that traffic between the GPUs must stop.",
                     std::move(evidence));
    case 5:
      return finding("health.imex_recovery",
                     "The driver says that the IMEX domain must be recovered.",
                     std::move(evidence));
    case 6:
      return finding("health.bus_reset_required",
                     "The driver says that the GPU's PCIe bus needs a reset.", std::move(evidence));
    default:
      return finding("health.reset_required", "The driver says that the GPU needs a reset.",
                     std::move(evidence));
  }
}

std::string identity(const Gpu& gpu) {
  return fmt::format("{} at {}{}", gpu.uuid.empty() ? "the GPU" : gpu.uuid, gpu.pci_bus_id,
                     gpu.serial.empty() ? "" : ", serial " + gpu.serial);
}

Finding after_root_cause(Finding finding, const Result& result) {
  for (const Record& record : result.checks) {
    if (category_of(record.id) == "driver" &&
        std::ranges::count(record.findings, finding.code, &Finding::code) > 0) {
      finding.caused_by = record.id;
      break;
    }
  }
  return finding;
}

}  // namespace gpuvet::health
