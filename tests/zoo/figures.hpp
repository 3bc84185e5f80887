#pragma once

#include <numeric>

#include "harness/judge/plan.hpp"
#include "harness/judge/selection.hpp"
#include "harness/model/policy/known_model.hpp"
#include "suites/bandwidth/link.hpp"
#include "tests/zoo/facts.hpp"

/// What a made-up machine would measure, in the checks whose rules depend on the machine.
namespace gpuvet::zoo {

/// Of its best GEMM, what a real H100 holds at its power limit.
inline constexpr double sustained_share = 0.86;

inline const Descriptor* check_named(const std::string& id) {
  static const Catalogue all = catalogue();
  return find_check(all, id);
}
inline std::optional<Limit> default_limit(const Result& result, const Record& record,
                                          const MetricSpec& metric) {
  const Policy none;
  return metric.limit ? metric.limit(evidence_for(result, record, none)) : std::nullopt;
}

class Figures {
 public:
  Figures(const Machine& machine, Fault fault) : machine_(&machine), fault_(fault) {}

  [[nodiscard]] Result added_to(Result result) const {
    result.run = {.id = "made-up",
                  .started = result.run.started,
                  .level = "standard",
                  .only = {"health.*", "bandwidth.*", "memory.*", "compute.gemm_*",
                           "interconnect.*", "host.*"},
                  .skip = {"host.memory_bandwidth", "interconnect.host_links"}};
    return with_checks(std::move(result), Level::standard);
  }

  [[nodiscard]] Result whole_quick_run(Result result) const {
    result.run = {.id = "made-up", .started = result.run.started, .level = "quick"};
    return with_checks(std::move(result), Level::quick);
  }

 private:
  [[nodiscard]] Result with_checks(Result result, Level level) const {
    std::vector<int> gpus(result.gpus.size());
    std::iota(gpus.begin(), gpus.end(), 0);
    result.checks = make_plan(
        result, select_checks(catalogue(), level, result.run.only, result.run.skip), gpus);
    for (Record& record : result.checks) {
      if (is_pending(record)) record = measured(result, record);
    }
    return result;
  }

  [[nodiscard]] double published_or(const std::string& name, double otherwise) const {
    const auto found = machine_->published.find(name);
    return found == machine_->published.end() ? otherwise : found->second;
  }

  [[nodiscard]] Record measured(const Result& result, const Record& planned) const {
    const Gpu& gpu = *gpu_of(result, planned);
    const Descriptor& check = *check_named(planned.id);
    Record record{.id = planned.id,
                  .version = planned.version,
                  .gpus = planned.gpus,
                  .verification = Verification{.bytes = 1}};
    record.conditions = {.samples = 20,
                         .sm_clock_mhz = Spread{.median = 1.0 * gpu.rated_sm_clock_mhz,
                                                .max = 1.0 * gpu.rated_sm_clock_mhz},
                         .links = {bandwidth::supported_link(gpu)}};
    if (check.execution.across_gpus) {
      add_traffic_between_gpus(record, result, check);
    } else {
      add_own_figures(record, result, check);
    }
    // No two GPUs give quite the same.
    for (Metric& metric : record.metrics) {
      if (metric.unit.ends_with("/s")) metric.value *= 1 - (0.001 * gpu.index);
    }
    return record;
  }

  void add_own_figures(Record& record, const Result& result, const Descriptor& check) const {
    static Result h100 = recorded_h100();
    const Record& real =
        record_of(h100, check.id == "compute.gemm_fp4" ? "compute.gemm_fp8" : check.id);
    const Gpu& gpu = *gpu_of(result, record);
    const std::string name = split(check.id, '.').back();
    const Metric& headline = real.metrics.front();
    const bool is_link = name == "pcie_link";
    // The limit of a copy follows the rate, so one that only the right link could carry is put in.
    record.metrics = {{.name = "rate", .value = 1}};
    const auto limit = default_limit(result, record, check.metrics.front());
    const double estimate = limit && headline.peak
                                ? headline.value * limit->peak / headline.peak.value_or(1)
                                : headline.value;
    const bool is_gemm = !check.precision.empty();
    const double rate = is_gemm ? sustained_share * published_or(name, estimate / sustained_share)
                                : published_or(name, estimate);
    record.parameters = real.parameters;
    record.metrics = real.metrics;
    for (Metric& metric : record.metrics) {
      metric.samples.clear();
      if (metric.unit == headline.unit && !is_link) metric.value *= rate / headline.value;
    }
    const bool is_struck = gpu.pci_bus_id == result.gpus.back().pci_bus_id;
    if (is_gemm) set_gemm(record, gpu, is_struck, limit ? rate / limit->peak : 0.6);
    if (check.execution.uses_host_link)
      set_host_link(record, gpu, is_struck && fault_ == Fault::host_link);
  }

  static void scale_rates(Record& record, double factor) {
    for (Metric& metric : record.metrics) {
      if (metric.unit.ends_with("/s")) metric.value *= factor;
    }
  }

  void set_gemm(Record& record, const Gpu& gpu, bool is_struck, double share_of_peak) const {
    constexpr double share_at_held_clock = 0.92;
    double& held_mhz = record.metrics.back().value;
    held_mhz = gpu.rated_sm_clock_mhz * std::min(1.0, share_of_peak / share_at_held_clock);
    if (fault_ == Fault::one_slow_gpu && is_struck) {
      scale_rates(record, gpu.rated_sm_clock_mhz / 3.0 / held_mhz);
      held_mhz = gpu.rated_sm_clock_mhz / 3.0;
    } else if (fault_ == Fault::all_slow) {
      scale_rates(record, 0.1);
      held_mhz = gpu.rated_sm_clock_mhz;
    } else if (record.conditions) {
      record.conditions->clock_events["power_cap"] = record.conditions->samples;
    }
    if (fault_ == Fault::one_lagging_gpu && is_struck) scale_rates(record, 0.88);
  }

  void set_host_link(Record& record, const Gpu& gpu, bool is_halved) const {
    PciPort link = bandwidth::supported_link(gpu);
    // A guest does not see a switch's uplink train down.
    if (is_halved && machine_->c2c_links == 0 && !machine_->is_cloud_vm) link.width /= 2;
    if (record.conditions) record.conditions->links = {link};
    if (record.id == "bandwidth.pcie_link") {
      record.metrics.at(0).value = link.width;
      record.metrics.at(1).value = link.generation;
      record.metrics.at(2).value =
          published_or("host_to_device", 0.85 * bandwidth::own_link_gb_s(gpu));
    }
    if (is_halved) scale_rates(record, 0.5);
  }

  /// One way. Without NVLinks the way is PCIe.
  [[nodiscard]] double peer_gb_s(const Gpu& from, const Gpu& to) const {
    constexpr double real_share = 0.83;
    const Policy none;
    const int links = std::min(active_nvlinks(*machine_, fault_, from.index),
                               active_nvlinks(*machine_, fault_, to.index));
    const bool has_halved_end =
        fault_ == Fault::host_link && std::max(from.index, to.index) == machine_->cards - 1;
    const double whole =
        published_or("peer rate", real_share * machine_->nvlinks *
                                      KnownModel(from, none)[&GpuModel::nvlink_gb_s]);
    const double rate = links > 0 ? whole * links / machine_->nvlinks
                                  : (from.numa_node == to.numa_node ? 0.83 : 0.69) *
                                        bandwidth::own_link_gb_s(from) / (has_halved_end ? 2 : 1);
    return fault_ == Fault::slow_fabric ? rate / 20 : rate;
  }

  void add_traffic_between_gpus(Record& record, const Result& result,
                                const Descriptor& check) const {
    const Gpu& gpu = *gpu_of(result, record);
    const Figures healthy(*machine_, Fault::none);
    std::map<std::string, double> figures;
    double least_share = 1;
    for (const Gpu& other : result.gpus) {
      if (other.index == gpu.index) continue;
      const double whole = healthy.peer_gb_s(gpu, other);
      const double share = peer_gb_s(gpu, other) / whole;
      double both_ways = published_or("peer both_ways", 1.95 * whole);
      if (std::min(gpu.index, other.index) >= 4)
        both_ways = published_or("peer both_ways, GPUs 4 to 7", both_ways);
      figures = {{"rate", share * whole},
                 {"fetch", share * whole},
                 {"both_ways", share * both_ways},
                 {"latency", 2}};
      record.paths.push_back({.pci_bus_id = other.pci_bus_id, .direct = true, .figures = figures});
      least_share = std::min(least_share, share);
    }
    if (check.id == "interconnect.all_reduce") {
      record.paths.clear();
      const double ring = healthy.peer_gb_s(result.gpus.front(), result.gpus.back());
      figures["bus_rate"] =
          least_share *
          published_or("all_reduce", machine_->nvlinks > 0 ? 0.95 * ring : 0.5 * ring);
    }
    for (const MetricSpec& spec : check.metrics)
      record.metrics.push_back({.name = spec.name,
                                .unit = spec.unit,
                                .better = spec.better,
                                .value = figures.at(spec.name)});
  }

  const Machine* machine_;
  Fault fault_;
};

}  // namespace gpuvet::zoo
