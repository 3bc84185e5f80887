#include "harness/output/export/counter_metrics.hpp"

namespace gpuvet::exports {
namespace {

struct CounterMetric {
  const char* name;
  const char* help;
  /// The label "kind", where counters share a name.
  const char* kind = "";
};

constexpr CounterMetric with_kind(CounterMetric metric, const char* kind) {
  metric.kind = kind;
  return metric;
}

constexpr CounterMetric ecc_metric{"ecc_errors_total", "ECC errors since the driver was loaded."};
constexpr CounterMetric lifetime_metric{"ecc_lifetime_errors_total",
                                        "ECC errors in the GPU's life."};
constexpr CounterMetric rows_metric{"remapped_rows", "Remapped rows, by the kind of error."};
constexpr CounterMetric pages_metric{"retired_pages", "Retired pages, by the kind of error."};
constexpr CounterMetric aer_metric{"pcie_errors_total",
                                   "AER errors since boot, of the GPU and the ports above it."};

/// In the order of analysis::Counter.
constexpr std::array<CounterMetric, analysis::counter_count> counter_metrics{{
    with_kind(ecc_metric, "corrected"),
    with_kind(ecc_metric, "uncorrected"),
    with_kind(lifetime_metric, "corrected"),
    with_kind(lifetime_metric, "uncorrected"),
    with_kind(rows_metric, "corrected"),
    with_kind(rows_metric, "uncorrected"),
    with_kind(pages_metric, "corrected"),
    with_kind(pages_metric, "uncorrected"),
    {"pcie_replays_total", "PCIe replays since the GPU's reset."},
    with_kind(aer_metric, "correctable"),
    with_kind(aer_metric, "nonfatal"),
    with_kind(aer_metric, "fatal"),
    {"nvlink_errors_total", "Errors on the GPU's NVLinks."},
    {"nvlink_recoveries_total", "Recoveries of the GPU's NVLinks."},
    {"xids", "The GPU's Xids in this boot's kernel log."},
    {"fault_xids", "The GPU's Xids in this boot's kernel log that no application causes."},
    {"network_errors_total", "The error counters of all RDMA ports, added up."},
}};

void add_gpu_counters(Gauges& gauges, const Result& result, const Gpu& gpu) {
  const Gauges::Labels labels{
      {"hostname", result.node.hostname}, {"gpu", std::to_string(gpu.index)}, {"uuid", gpu.uuid}};
  const analysis::CounterValues values = analysis::gpu_counters(result, gpu);
  for (std::size_t i = 0; i < analysis::counter_count; ++i) {
    const auto counter = static_cast<analysis::Counter>(i);
    if (const auto value = values[counter]) add_counter(gauges, "", labels, counter, *value);
  }
  if (const auto pending = analysis::last_reading(gpu, Reading::rows_pending)) {
    gauges.add("remap_pending", "1 if a remap waits for a reset.", labels,
               static_cast<double>(*pending));
  }
  if (const auto failed = analysis::last_reading(gpu, Reading::rows_failed))
    gauges.add("remap_failed", "1 if a remap has failed.", labels, static_cast<double>(*failed));
}

}  // namespace

void add_counter(Gauges& gauges, const std::string& prefix, Gauges::Labels labels,
                 analysis::Counter counter, std::int64_t value) {
  const CounterMetric& metric = counter_metrics.at(static_cast<std::size_t>(counter));
  labels.emplace_back("kind", metric.kind);
  gauges.add(prefix + metric.name, metric.help, labels, static_cast<double>(value));
}

void add_counters(Gauges& gauges, const Result& result) {
  const std::string& hostname = result.node.hostname;
  for (const Gpu& gpu : result.gpus) add_gpu_counters(gauges, result, gpu);
  for (const auto& [subject, count] : analysis::xid_counts(result.node)) {
    // A GPU that has fallen off the bus is known only by its bus id.
    const auto gpu = std::ranges::find(result.gpus, subject.first, &Gpu::pci_bus_id);
    const bool is_listed = gpu != result.gpus.end();
    gauges.add("xid_events", "The Xids of one number in this boot's kernel log.",
               {{"hostname", hostname},
                {"gpu", is_listed ? std::to_string(gpu->index) : ""},
                {"uuid", is_listed ? gpu->uuid : ""},
                {"bus_id", subject.first},
                {"xid", std::to_string(subject.second)}},
               static_cast<double>(count));
  }
  for (const InfinibandPort& port : result.node.system.infiniband) {
    for (const auto& [name, count] : analysis::last_errors(port)) {
      if (count < 0) continue;
      gauges.add("network_port_errors_total",
                 "An error counter of an RDMA port, once it is above zero.",
                 {{"hostname", hostname}, {"port", port.name}, {"counter", name}},
                 static_cast<double>(count));
    }
  }
}

}  // namespace gpuvet::exports
