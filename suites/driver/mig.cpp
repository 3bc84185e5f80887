#include <fmt/format.h>

#include "harness/model/policy/known_model.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

std::optional<Finding> empty_cards(const Result& result) {
  const Node& node = result.node;
  Strings empty;
  for (const DriverGpu& gpu : node.driver_gpus) {
    if (gpu.mig_instances == 0) empty.push_back("at " + gpu.bus_id);
  }
  if (empty.empty()) return std::nullopt;
  const Finding found =
      finding("driver.mig_empty", "MIG is on with no instance, so CUDA cannot use the GPU.", empty);
  // A vendor's report shows a setting, and a job that was given other GPUs is not hindered.
  const bool elsewhere = is_import(result.run) ||
                         (cuda_works(result) && node.environment.contains("CUDA_VISIBLE_DEVICES"));
  return elsewhere ? with_effect(found, Effect::warn) : found;
}

/// What the instances that CUDA shows have of one card.
struct Reach {
  int instances = 0;
  std::string text;
};

Reach reach_of(const Evidence& evidence, const DriverGpu& card) {
  int instances = 0;
  std::int64_t sms = 0;
  int all_sms = 0;
  std::uint64_t bytes = 0;
  for (const Gpu& gpu : evidence.result.gpus) {
    if (gpu.pci_bus_id != card.bus_id) continue;
    ++instances;
    sms += gpu.sm_count;
    bytes += gpu.memory_bytes;
    all_sms = KnownModel(gpu, evidence.policy)[&GpuModel::sms];
  }
  std::string text =
      fmt::format("{}: {} of {} instances, with {}{} SMs and {}", card.bus_id, instances,
                  card.mig_instances.value_or(0), sms,
                  all_sms > 0 ? fmt::format(" of {}", all_sms) : "", bytes_text(bytes));
  if (card.memory_bytes > 0) text += " of " + bytes_text(card.memory_bytes);
  return {.instances = instances, .text = text};
}

std::optional<Finding> unreached_parts(const Evidence& evidence) {
  const Result& result = evidence.result;
  Strings lines;
  bool lacks_instances = false;
  for (const DriverGpu& card : result.node.driver_gpus) {
    if (card.mig_instances.value_or(0) == 0 || !cuda_works(result)) continue;
    const Reach reach = reach_of(evidence, card);
    lines.push_back(reach.text);
    lacks_instances = lacks_instances || reach.instances < card.mig_instances;
  }
  if (lines.empty()) return std::nullopt;
  const bool was_given_some = result.node.environment.contains("CUDA_VISIBLE_DEVICES") ||
                              !result.node.system.container.empty();
  if (lacks_instances && !was_given_some && result.run.command.empty())
    return finding("driver.mig_untested",
                   "CUDA cannot see every MIG instance, so some were not tested.", lines);
  return finding("driver.mig_partial",
                 "MIG is on, so only the SMs and the memory of these instances can be tested.",
                 lines);
}

Findings assess_mig(const Evidence& evidence) {
  if (evidence.result.node.driver_gpus.empty()) return not_applicable("NVML lists no GPU.");
  Findings findings;
  for (auto found : {empty_cards(evidence.result), unreached_parts(evidence)}) {
    if (found) findings.push_back(std::move(*found));
  }
  return findings;
}

}  // namespace

Descriptor mig() {
  return gate({.purpose = "Each GPU in MIG mode has instances, and CUDA sees all of them.",
               .method = "Asks NVML for each GPU's MIG mode and instances, and adds up the SMs and "
                         "the memory that CUDA shows of them.",
               .imports = {Content::nvidia_smi},
               .requirements = {.live = true},
               .assess = assess_mig});
}

}  // namespace gpuvet::driver
