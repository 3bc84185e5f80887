#include <fmt/format.h>

#include "harness/model/policy/bounds.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/order.hpp"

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

/// Those that another driver holds, and those in MIG mode, are other checks' matter.
Strings unseen_bus_ids(const Result& result) {
  const Node& node = result.node;
  Strings unseen = node.pci_gpus;
  std::erase_if(unseen, [&](const std::string& bus_id) {
    return std::ranges::count(result.gpus, bus_id, &Gpu::pci_bus_id) > 0 ||
           std::ranges::any_of(
               node.driver_gpus,
               [&](const DriverGpu& gpu) { return gpu.bus_id == bus_id && gpu.mig_instances; }) ||
           std::ranges::any_of(node.system.bus_gpus, [&](const BusGpu& gpu) {
             return gpu.bus_id == bus_id &&
                    (gpu.excluded || gpu.driver.value_or("nvidia") != "nvidia");
           });
  });
  return unseen;
}

/// What hides GPUs on purpose; empty for nothing.
std::string deliberate_cause(const Result& result, bool driver_shows_them) {
  const Node& node = result.node;
  if (const auto value = variable("CUDA_VISIBLE_DEVICES", node.environment); !value.empty())
    return "CUDA_VISIBLE_DEVICES=" + value;
  if (driver_shows_them) return {};
  if (const auto value = variable("NVIDIA_VISIBLE_DEVICES", node.environment); !value.empty())
    return value == "all" ? "" : "NVIDIA_VISIBLE_DEVICES=" + value;
  if (std::ranges::count(node.system.device_nodes, NodeState::denied, &DeviceNode::state) > 0)
    return "this process may not open their /dev/nvidia* files";
  return node.system.container.empty() ? "" : "this container was given only some of the GPUs";
}

std::optional<Finding> unseen_gpus(const Result& result) {
  const Strings unseen = unseen_bus_ids(result);
  if (unseen.empty()) return std::nullopt;
  const bool driver_shows_them = std::ranges::any_of(
      result.node.driver_gpus,
      [&](const DriverGpu& gpu) { return std::ranges::count(unseen, gpu.bus_id) > 0; });
  Finding found = finding("inventory.gpus_unseen",
                          fmt::format("CUDA does not see {} on the PCI bus, which went untested.",
                                      count_text(unseen.size(), "GPU")),
                          {join(unseen, ", ")});
  if (const std::string cause = deliberate_cause(result, driver_shows_them); !cause.empty()) {
    found.evidence.push_back(cause);
    return with_effect(found, Effect::info);
  }
  if (!driver_shows_them) return found;
  if (std::ranges::any_of(result.gpus, &Gpu::mig)) {
    found.evidence.emplace_back(
        "before driver R570, CUDA hides the GPUs without MIG when a MIG instance is visible");
    return with_effect(found, result.run.command.empty() ? Effect::skip : Effect::info);
  }
  found.evidence.emplace_back("NVML lists them, and no setting hides them");
  return with_effect(found, Effect::fail);
}

/// Under MIG a site counts cards, and a scheduler counts instances.
bool has_gpu_count(const Result& result, int expected) {
  const auto& cards = result.node.driver_gpus;
  if (expected == std::ssize(result.gpus)) return true;
  if (std::ranges::none_of(cards, [](const DriverGpu& card) { return card.mig_instances > 0; }))
    return false;
  std::int64_t instances = 0;
  for (const DriverGpu& card : cards) instances += card.mig_instances.value_or(1);
  return expected == std::ssize(cards) || expected == instances;
}

Findings assess_inventory(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Policy& policy = evidence.policy;
  if (!lists_all_gpus(result)) {
    const Finding hidden = finding("check.unseen", "The imported files do not list the GPUs.");
    return {policy.gpu_count || !policy.expect.empty() ? with_effect(hidden, Effect::skip)
                                                       : hidden};
  }
  Findings findings = against_order(evidence);
  if (!policy.gpu_count) {
    findings.push_back(
        finding("inventory.count_unchecked",
                "The GPU count was not checked, because no expected count was given."));
  } else if (!has_gpu_count(result, *policy.gpu_count)) {
    findings.push_back(
        finding("inventory.gpu_count",
                fmt::format("Found {}; expected {}.", count_text(result.gpus.size(), "GPU"),
                            *policy.gpu_count),
                gpus_where(result, [](const Gpu&) { return true; })));
  }
  if (auto unseen = unseen_gpus(result)) findings.push_back(std::move(*unseen));

  const std::string model = policy.gpu_model.value_or("*");
  const auto others = gpus_where(
      result, [&](const Gpu& gpu) { return !gpu.name.empty() && !is_model(gpu, model); });
  if (!others.empty()) {
    findings.push_back(finding(
        "inventory.gpu_model",
        fmt::format("The GPU model does not match the policy, which expects \"{}\".", model),
        others));
  }
  const auto wrong_ecc = gpus_where(result, [&](const Gpu& gpu) {
    return gpu.described_by != Describer::files && gpu.ecc != policy.ecc.value_or(gpu.ecc);
  });
  if (!wrong_ecc.empty()) {
    findings.push_back(finding("inventory.ecc",
                               policy.ecc == true ? "ECC is off; the policy expects it on."
                                                  : "ECC is on; the policy expects it off.",
                               wrong_ecc));
  }
  // The quick level lacks the check that looks at the mode, and the policy must count there too.
  const auto wrong_mode = gpus_where(result, [&](const Gpu& gpu) {
    return !gpu.compute_mode.empty() &&
           gpu.compute_mode != policy.compute_mode.value_or(gpu.compute_mode);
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
          .method =
              "Compares their number, model and ECC mode with the policy and the PCI bus, and the "
              "node with the order in the policy's `expect`.",
          .level = Level::quick,
          .execution = {.gate = true, .per_node = true},
          .imports = {Content::nvidia_smi, Content::nvidia_smi_error, Content::kernel_log,
                      Content::bug_report, Content::tests},
          .assess = assess_inventory,
          .note = [](const Evidence& seen) {
            return lists_all_gpus(seen.result) ? count_text(seen.result.gpus.size(), "GPU") : "";
          }};
}

}  // namespace gpuvet::driver
