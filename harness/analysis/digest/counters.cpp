#include "harness/analysis/digest/counters.hpp"

#include "harness/base/enum_names.hpp"
#include "harness/model/knowledge/driver_facts.hpp"

namespace gpuvet::analysis {
namespace {

std::int64_t count_of(const LogEvent& event) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(event.count, INT64_MAX));
}

void add_pcie_errors(CounterValues& values, const BusGpu& bus) {
  const auto& errors = bus.pcie_errors_after.empty() ? bus.pcie_errors : bus.pcie_errors_after;
  for (const auto& [gravity, count] : errors) {
    if (const auto which = from_name<Counter>("pcie_" + gravity)) values.set(*which, count);
  }
}

void add_xids(CounterValues& values, const Node& node, const std::string& bus_id) {
  std::int64_t all = 0;
  std::int64_t faults = 0;
  for (const auto& [subject, count] : xid_counts(node)) {
    if (subject.first != bus_id) continue;
    all = capped_sum(all, count);
    const XidKind* kind = find_xid(subject.second);
    if (kind == nullptr || (kind->origin != "application" && kind->effect >= Effect::warn))
      faults = capped_sum(faults, count);
  }
  // NVML hears only what happens during the run, so its silence is no zero.
  if (bus_id.empty() || (all == 0 && node.system.log.sources.empty())) return;
  values.set(Counter::xids, all);
  values.set(Counter::fault_xids, faults);
}

}  // namespace

std::optional<std::int64_t> last_reading(const Gpu& gpu, Reading which) {
  const auto after = gpu.health_after ? (*gpu.health_after)[which] : std::nullopt;
  return after || !gpu.health ? after : (*gpu.health)[which];
}

std::map<std::pair<std::string, int>, std::int64_t> xid_counts(const Node& node) {
  std::map<std::pair<std::string, int>, std::int64_t> counts;
  const auto add = [&](const LogEvent& event) {
    if (event.kind != EventKind::xid) return;
    std::int64_t& count = counts[{event.bus_id, event.code}];
    count = capped_sum(count, count_of(event));
  };
  const std::vector<LogEvent>& logged = node.system.log.events;
  std::ranges::for_each(logged, add);
  for (const LogEvent& heard : node.xid_events.value_or(std::vector<LogEvent>{})) {
    const auto repeats_it = [&](const LogEvent& each) {
      return each.during_run && same_subject(each, heard);
    };
    if (std::ranges::none_of(logged, repeats_it)) add(heard);
  }
  return counts;
}

const Counters& last_errors(const InfinibandPort& port) {
  return port.errors_after ? *port.errors_after : port.errors;
}

CounterValues gpu_counters(const Result& result, const Gpu& gpu) {
  CounterValues values;
  for (std::size_t i = 0; i < counter_count; ++i) {
    // NVML's counters have their readings' names.
    const auto reading = from_name<Reading>(names(Counter{}).at(i));
    if (reading) values.set(static_cast<Counter>(i), last_reading(gpu, *reading).value_or(-1));
  }
  for (const BusGpu& bus : result.node.system.bus_gpus) {
    if (bus.bus_id == gpu.pci_bus_id) add_pcie_errors(values, bus);
  }
  add_xids(values, result.node, gpu.pci_bus_id);
  return values;
}

CounterValues node_counters(const Node& node) {
  CounterValues values;
  for (const InfinibandPort& port : node.system.infiniband) {
    for (const auto& [name, count] : last_errors(port)) {
      if (count <= 0) continue;
      values.set(Counter::network_errors,
                 capped_sum(values[Counter::network_errors].value_or(0), count));
    }
  }
  return values;
}

}  // namespace gpuvet::analysis
