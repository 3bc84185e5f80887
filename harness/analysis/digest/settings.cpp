#include <fmt/format.h>

#include <set>

#include "harness/analysis/digest/digest.hpp"

/// The stack: what can differ between two runs, and explain why their figures do.
namespace gpuvet::analysis {
namespace {

class Settings {
 public:
  explicit Settings(Pool& pool) : pool_(&pool) {}

  /// The first value that is known stands.
  void add(const std::string& name, const std::string& value) {
    if (value.empty()) return;
    const std::string* kept = pool_->text(name);
    if (std::ranges::count(list_, kept, &Setting::name) > 0) return;
    list_.push_back({.name = kept, .value = pool_->text(value)});
  }

  void add(const std::string& name, int amount, const char* unit) {
    if (amount > 0) add(name, fmt::format("{} {}", amount, unit));
  }

  /// A check names a library's version, or an imported setting, in its details.
  void add_details(const Result& result, const Gpu* gpu) {
    for (const Record& record : result.checks) {
      if (record.details.empty() || gpu_of(result, record) != gpu) continue;
      for (const auto& [key, value] : record.details) {
        if (key.ends_with("_version")) add(key.substr(0, key.rfind('_')), value_text(value));
        if (key.starts_with("setting_")) add(key.substr(key.find('_') + 1), value_text(value));
        // Fewer than the NUMA node has where taskset or a job's cpuset limits the process.
        if (glob_matches("node_*_threads", key)) add("usable CPUs", value_text(value));
      }
    }
  }

  [[nodiscard]] const std::vector<Setting>& list() const { return list_; }

 private:
  Pool* pool_;
  std::vector<Setting> list_;
};

/// An idle link is slow on purpose, so only checks that record the link count, each at its best.
std::string link_under_load(const Result& result, const Gpu& gpu) {
  PciPort best;
  for (const Record& record : result.checks) {
    if (!record.conditions || record.conditions->links.empty()) continue;
    if (gpu_of(result, record) != &gpu) continue;
    best.generation = std::max(best.generation, record.conditions->links.front().generation);
    best.width = std::max(best.width, record.conditions->links.front().width);
  }
  return best.width == 0 ? "" : link_text(best);
}

}  // namespace

std::vector<Setting> node_settings(const Result& result, Pool& pool) {
  const Node& node = result.node;
  Settings settings(pool);
  settings.add("driver", node.driver_version);
  if (node.system.module.loaded && !node.kernel_module_version.empty()) {
    settings.add("module type", node.system.module.open ? "open" : "proprietary");
  }
  settings.add("driver's CUDA", node.driver_cuda_version);
  settings.add("kernel", node.kernel);
  settings.add("CPU", node.cpu);
  std::set<std::string> firmware;
  for (const InfinibandPort& port : node.system.infiniband) {
    if (!port.firmware.empty()) firmware.insert(port.firmware);
  }
  settings.add("adapter firmware", join({firmware.begin(), firmware.end()}, ", "));
  if (!node.kernel.empty()) settings.add("machine", node.virtual_machine ? "virtual" : "bare");
  if (lists_all_gpus(result)) settings.add("GPU count", std::to_string(result.gpus.size()));
  settings.add("gpuvet", result.tool.version);
  settings.add("toolkit", result.tool.cuda_toolkit);
  for (const auto& [name, value] : node.environment) {
    // A scheduler sets these anew for each job.
    if (!name.ends_with("_VISIBLE_DEVICES")) settings.add("$" + name, value);
  }
  settings.add_details(result, nullptr);
  return settings.list();
}

std::vector<Setting> gpu_settings(const Result& result, const Gpu& gpu, Pool& pool) {
  Settings settings(pool);
  // A card that is unlike the rest has no peers to be slow against, and shows only here.
  settings.add("model", gpu.name);
  settings.add("size", gpu.sm_count, "SMs");
  settings.add("VBIOS", gpu.vbios);
  settings.add("GSP firmware", gpu.firmware);
  // Where the driver was not asked, false means unknown.
  if (gpu.described_by != Describer::files && lists_all_gpus(result)) {
    settings.add("ECC", gpu.ecc ? "on" : "off");
    settings.add("MIG", gpu.mig ? "on" : "off");
  }
  settings.add("power limit", gpu.power_limit_w, "W");
  settings.add("link", link_under_load(result, gpu));
  settings.add("compute mode", gpu.compute_mode);
  settings.add("rated SM clock", gpu.rated_sm_clock_mhz, "MHz");
  settings.add("rated memory clock", gpu.rated_memory_clock_mhz, "MHz");
  for (const BusGpu& on_bus : result.node.system.bus_gpus) {
    if (on_bus.bus_id == gpu.pci_bus_id) settings.add("IOMMU", on_bus.iommu);
  }
  settings.add_details(result, &gpu);
  return settings.list();
}

std::string value_when_absent(const std::string& setting) {
  return setting.starts_with('$') ? "unset" : "";
}

std::string setting_of(const Card& card, const std::string& name) {
  const auto found =
      std::ranges::find_if(card.settings, [&](const Setting& each) { return *each.name == name; });
  return found == card.settings.end() ? value_when_absent(name) : *found->value;
}

}  // namespace gpuvet::analysis
