#include <fmt/format.h>

#include "harness/policy/bounds.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::driver {
namespace {

/// The GPUs that `is_meant` picks, a line each.
Strings gpus_where(const Result& result, const std::function<bool(const Gpu&)>& is_meant) {
  Strings lines;
  for (const Gpu& gpu : result.gpus) {
    if (!is_meant(gpu)) continue;
    lines.push_back(fmt::format("GPU {}: {}, {}", gpu.index, gpu.name, gpu.pci_bus_id));
  }
  return lines;
}

std::optional<Finding> unseen_gpus(const Result& result) {
  Strings unseen;
  for (const std::string& bus_id : result.node.pci_gpus) {
    if (std::ranges::count(result.gpus, bus_id, &Gpu::pci_bus_id) == 0) unseen.push_back(bus_id);
  }
  if (unseen.empty()) return std::nullopt;
  Finding found = finding("inventory.gpus_unseen",
                          fmt::format("CUDA does not see {} of the PCI bus, which went unchecked.",
                                      count_text(unseen.size(), "GPU")),
                          {join(unseen, ", ")});
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"}) {
    const std::string value = variable(name, result.node.environment);
    if (value.empty() || value == "all") continue;
    found.evidence.push_back(fmt::format("{}={}", name, value));
    return with_effect(found, Effect::info);
  }
  return found;
}

Findings assess(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Policy& policy = evidence.policy;
  Findings findings;
  if (result.run.command == import_command && result.node.probe_stop) {
    findings.push_back(finding_from(*result.node.probe_stop));
  }
  if (!policy.gpu_count) {
    findings.push_back(finding("inventory.count_unchecked", "The GPU count was not checked."));
  } else if (*policy.gpu_count != std::ssize(result.gpus)) {
    findings.push_back(
        finding("inventory.gpu_count",
                fmt::format("Found {}; expected {}.", count_text(result.gpus.size(), "GPU"),
                            *policy.gpu_count),
                gpus_where(result, [](const Gpu&) { return true; })));
  }
  if (auto unseen = unseen_gpus(result)) findings.push_back(std::move(*unseen));

  const std::string model = policy.gpu_model.value_or("*");
  const auto others = gpus_where(result, [&](const Gpu& gpu) { return !is_model(gpu, model); });
  if (!others.empty()) {
    findings.push_back(
        finding("inventory.gpu_model", fmt::format("The policy expects \"{}\".", model), others));
  }
  const auto wrong_ecc =
      gpus_where(result, [&](const Gpu& gpu) { return gpu.ecc != policy.ecc.value_or(gpu.ecc); });
  if (!wrong_ecc.empty()) {
    findings.push_back(finding("inventory.ecc",
                               policy.ecc == true ? "ECC is off; the policy expects it on."
                                                  : "ECC is on; the policy expects it off.",
                               wrong_ecc));
  }
  // The quick level lacks the check that looks at the mode, and the policy must count there too.
  const auto wrong_mode = gpus_where(result, [&](const Gpu& gpu) {
    return gpu.compute_mode != policy.compute_mode.value_or(gpu.compute_mode);
  });
  if (!wrong_mode.empty() &&
      std::ranges::count(result.checks, "compute_mode.enforcement", &Record::id) == 0) {
    findings.push_back(
        finding("mode.unexpected",
                "The policy expects the compute mode " + policy.compute_mode.value_or("") + ".",
                wrong_mode));
  }
  return findings;
}

}  // namespace

Descriptor inventory() {
  return {.purpose = "The GPUs are those that the site expects.",
          .method = "Holds their number, model and ECC mode against the policy and the PCI bus.",
          .level = Level::quick,
          .kind = Kind::node_gate,
          .judges_reports = true,
          .assess = assess,
          .note = [](const Evidence& seen) { return count_text(seen.result.gpus.size(), "GPU"); }};
}

}  // namespace gpuvet::driver
