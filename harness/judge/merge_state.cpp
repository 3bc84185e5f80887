/// Parts from before and after a change of the node would together vouch for a state that it never
/// had.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/analysis/digest/digest.hpp"
#include "harness/base/input_error.hpp"
#include "harness/judge/merge.hpp"

namespace gpuvet {
namespace {

/// By name. What a part could not read, as when its driver was down, is left out.
using NodeFacts = std::map<std::string, std::string>;

NodeFacts state_of(const Result& part) {
  const Strings lasting{"driver",       "module type", "kernel",      "VBIOS",
                        "GSP firmware", "ECC",         "power limit", "compute mode"};
  analysis::Pool pool;
  NodeFacts state{{"the boot", part.node.boot_id}};
  const auto add = [&](const std::vector<analysis::Setting>& settings, const std::string& whose) {
    for (const analysis::Setting& each : settings) {
      if (std::ranges::count(lasting, *each.name) > 0)
        state["the " + *each.name + whose] = *each.value;
    }
  };
  add(node_settings(part, pool), "");
  for (const Gpu& gpu : part.gpus) {
    add(gpu_settings(part, gpu, pool), " of " + (gpu.uuid.empty() ? gpu.pci_bus_id : gpu.uuid));
    if (gpu.pci_bus_id.empty() || gpu.described_by != Describer::cuda) continue;
    state["the GPU at " + gpu.pci_bus_id] = gpu.mig ? "in MIG mode" : gpu.uuid;
  }
  std::erase_if(state, [](const auto& entry) { return entry.second.empty(); });
  return state;
}

}  // namespace

bool is_same_gpu(const Gpu& a, const Gpu& b) {
  if (a.pci_bus_id != b.pci_bus_id) return false;
  // Without a driver a GPU has no UUID.
  return a.uuid == b.uuid || (!a.pci_bus_id.empty() && (a.uuid.empty() || b.uuid.empty()));
}

void require_one_state(const std::vector<Result>& parts) {
  NodeFacts known;
  for (const Result& part : parts) {
    if (const std::string& first = parts.front().node.hostname; part.node.hostname != first) {
      throw InputError(
          fmt::format("only results from one node can be merged; these are from {} and {}", first,
                      part.node.hostname));
    }
    for (const auto& [name, value] : state_of(part)) {
      const std::string& earlier = known.try_emplace(name, value).first->second;
      if (earlier == value) continue;
      throw InputError(
          fmt::format("the node changed between the runs, so they cannot be merged: {} was {}, and "
                      "is {} in the run of {}; use `gpuvet compare` or `gpuvet fleet` instead",
                      name, earlier, value, part.run.started));
    }
  }
}

}  // namespace gpuvet
