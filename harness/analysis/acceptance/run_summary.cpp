#include "harness/analysis/acceptance/run_summary.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/base/sha256.hpp"
#include "harness/model/result/order.hpp"

namespace gpuvet::analysis {
namespace {

std::vector<Part> parts_of(const Result& result) {
  const Node& node = result.node;
  std::vector<Part> parts{
      {.model = node.cpu, .firmware = node.bios, .memory_bytes = node.memory_bytes}};
  for (const Gpu& gpu : result.gpus) {
    parts.push_back({.kind = PartKind::gpu,
                     .name = fmt::format("GPU {}", gpu.index),
                     .model = gpu.name,
                     .serial = gpu.serial,
                     .uuid = gpu.uuid,
                     .bus_id = gpu.pci_bus_id,
                     .firmware = gpu.vbios,
                     .memory_bytes = gpu.memory_bytes});
  }
  // A GPU that the driver has lost is the likeliest to be returned.
  for (const BusGpu& card : node.system.bus_gpus) {
    if (std::ranges::count(parts, card.bus_id, &Part::bus_id) == 0)
      parts.push_back(
          {.kind = PartKind::gpu, .name = "GPU", .uuid = card.uuid, .bus_id = card.bus_id});
  }
  for (const InfinibandPort& port : node.system.infiniband) {
    parts.push_back({.kind = PartKind::port,
                     .name = port.name,
                     .model = port.model,
                     .bus_id = port.bus_id,
                     .firmware = port.firmware});
  }
  return parts;
}

/// An empty value is one that could not be read.
OrderReading reading_of(OrderReading item, std::set<std::string> values, bool differs) {
  const bool is_unread = values.erase("") > 0 || values.empty();
  item.found = join({values.begin(), values.end()}, ", ");
  item.match = is_unread ? OrderMatch::unread : OrderMatch::as_ordered;
  if (differs) item.match = OrderMatch::different;
  return item;
}

/// The keys beside `expect`, which the checks have judged already.
std::vector<OrderReading> basic_order_of(const Result& result, const Policy& policy) {
  const auto has_finding = [&](const char* code) {
    return std::ranges::any_of(result.checks, [&](const Record& record) {
      return std::ranges::count(record.findings, code, &Finding::code) > 0;
    });
  };
  std::vector<OrderReading> order;
  if (policy.gpu_count) {
    order.push_back(reading_of({"gpu_count", "number of GPUs", std::to_string(*policy.gpu_count)},
                               {result.gpus.empty() ? "" : std::to_string(result.gpus.size())},
                               has_finding("inventory.gpu_count")));
  }
  if (policy.gpu_model) {
    std::set<std::string> models;
    for (const Gpu& gpu : result.gpus) models.insert(gpu.name);
    order.push_back(reading_of({"gpu_model", "GPU model", *policy.gpu_model}, models,
                               has_finding("inventory.gpu_model")));
  }
  if (const auto& range = policy.driver) {
    const std::string ordered =
        range->min == range->max
            ? range->min.value_or("any")
            : fmt::format("{} to {}", range->min.value_or("any"), range->max.value_or("any"));
    order.push_back(reading_of({"driver", "driver", ordered}, {result.node.driver_version},
                               has_finding("driver.out_of_range")));
  }
  return order;
}

std::vector<OrderReading> order_readings(const Result& result, const Policy& policy) {
  std::vector<OrderReading> order = basic_order_of(result, policy);
  for (const OrderItem& item : order_items()) {
    const auto ordered = policy.expect.find(item.key);
    if (ordered == policy.expect.end()) continue;
    const Strings allowed = allowed_values(ordered->second);
    std::set<std::string> values;
    bool differs = false;
    for (const FoundValue& found : item.read(result)) {
      values.insert(found.text.empty() ? "" : trim(found.text + " " + item.unit));
      differs = differs || (!found.text.empty() && !is_as_ordered(item, allowed, found.text));
    }
    order.push_back(reading_of({item.key, item.name, trim(join(allowed, " or ") + " " + item.unit)},
                               values, differs));
  }
  return order;
}

}  // namespace

RunSummary summarize(const Result& result, std::string_view file) {
  const Policy policy = result.policy.value_or(Policy{});
  RunSummary summary{.sha256 = sha256(file),
                     .tool_version = result.tool.version,
                     .level = result.run.command.empty() ? result.run.level : result.run.command,
                     .seconds = result.run.seconds,
                     .parts = parts_of(result),
                     .order = order_readings(result, policy),
                     .waivers = policy.waivers};
  for (const Record& record : result.checks) {
    double& seconds = summary.check_seconds[record.id];
    seconds = std::max(seconds, record.seconds);
    if ((record.status != Status::skip && record.status != Status::error) ||
        record.findings.empty())
      continue;
    summary.skip_reasons[record.id] =
        std::ranges::max_element(record.findings, {}, [](const Finding& each) {
          return effect_of(each);
        })->summary;
  }
  return summary;
}

}  // namespace gpuvet::analysis
