#include "harness/model/result/order.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/base/json/decode.hpp"
#include "harness/base/json/json.hpp"

namespace gpuvet {
namespace {

using FoundValues = std::vector<FoundValue>;

std::string if_known(std::int64_t number) {
  return number > 0 ? std::to_string(number) : "";
}

std::string gibibytes_text(std::uint64_t bytes) {
  return bytes == 0 ? "" : fmt::format("{:.4g}", static_cast<double>(bytes) / 0x1p30);
}

auto of_gpus(std::string (*read)(const Result&, const Gpu&)) {
  return [read](const Result& result) {
    FoundValues values;
    for (const Gpu& gpu : result.gpus)
      values.push_back({.part = fmt::format("GPU {}", gpu.index),
                        .text = read(result, gpu),
                        .bus_id = gpu.pci_bus_id});
    return values.empty() ? FoundValues(1) : values;
  };
}

auto of_node(std::string (*read)(const Node&)) {
  return [read](const Result& result) { return FoundValues{{.text = read(result.node)}}; };
}

/// A container may hide them, and another tool's report never has them.
bool shows_adapters(const Result& result) {
  const System& system = result.node.system;
  return !system.infiniband.empty() ||
         (system.bus_visible && system.container.empty() && !is_import(result.run));
}

auto of_ports(std::optional<std::string> (*read)(const InfinibandPort&)) {
  return [read](const Result& result) {
    FoundValues values;
    for (const InfinibandPort& port : result.node.system.infiniband) {
      if (const auto text = read(port)) values.push_back({.part = port.name, .text = *text});
    }
    return values.empty() ? FoundValues(1) : values;
  };
}

FoundValues adapter_count(const Result& result) {
  std::set<std::string> adapters;
  for (const InfinibandPort& port : result.node.system.infiniband)
    adapters.insert(split(port.name, '/').front());
  return {{.text = shows_adapters(result) ? std::to_string(adapters.size()) : ""}};
}

/// Under MIG, CUDA gives an instance's.
std::string card_memory(const Result& result, const Gpu& gpu) {
  const auto card = std::ranges::find(result.node.driver_gpus, gpu.pci_bus_id, &DriverGpu::bus_id);
  if (!gpu.mig) return gibibytes_text(gpu.memory_bytes);
  return card == result.node.driver_gpus.end() ? "" : gibibytes_text(card->memory_bytes);
}

std::string active_nvlinks(const Result& /*result*/, const Gpu& gpu) {
  const auto active = gpu.health.value_or(Health{})[Reading::nvlinks_active];
  return active ? std::to_string(*active) : "";
}

std::string socket_count(const Node& node) {
  std::set<int> sockets;
  const Host host = node.system.host.value_or(Host{});
  for (const NumaNode& each : host.numa_nodes) {
    if (each.socket) sockets.insert(*each.socket);
  }
  return if_known(std::ssize(sockets));
}

/// It stands for itself, also where it has a glob's marks.
std::string as_glob(const std::string& text) {
  std::string glob;
  for (const char each : text)
    glob += contains("*?[\\", {&each, 1}) ? std::string{'\\', each} : std::string{each};
  return glob;
}

}  // namespace

const std::vector<OrderItem>& order_items() {
  constexpr double of_memory = 0.02;
  static const std::vector<OrderItem> items{
      {.key = "vbios", .name = "VBIOS", .read = of_gpus([](const Result&, const Gpu& gpu) {
                                          return gpu.vbios;
                                        })},
      {.key = "gpu_memory_gib",
       .name = "GPU memory",
       .unit = "GiB",
       .tolerance = of_memory,
       .read = of_gpus(card_memory)},
      {.key = "power_limit_w",
       .name = "power limit",
       .unit = "W",
       .tolerance = 0,
       .read = of_gpus([](const Result&, const Gpu& gpu) { return if_known(gpu.power_limit_w); })},
      {.key = "nvlinks",
       .name = "number of active NVLinks",
       .tolerance = 0,
       .read = of_gpus(active_nvlinks)},
      {.key = "cpu_model", .name = "CPU model", .read = of_node([](const Node& node) {
                                                  return node.cpu;
                                                })},
      {.key = "cpu_sockets",
       .name = "number of CPU sockets",
       .tolerance = 0,
       .read = of_node(socket_count)},
      {.key = "cpu_count",
       .name = "number of logical CPUs",
       .tolerance = 0,
       .read = of_node([](const Node& node) { return if_known(node.cpu_count); })},
      {.key = "memory_gib",
       .name = "host memory",
       .unit = "GiB",
       .tolerance = of_memory,
       .read = of_node([](const Node& node) { return gibibytes_text(node.memory_bytes); })},
      {.key = "adapter_count",
       .name = "number of RDMA adapters",
       .tolerance = 0,
       .read = adapter_count},
      // A port that is down shows a rate that means nothing.
      {.key = "adapter_gigabits",
       .name = "rate of a network port",
       .unit = "Gb/s",
       .tolerance = 0,
       .read = of_ports([](const InfinibandPort& port) {
         return is_up(port) ? std::optional(if_known(port.gigabits)) : std::nullopt;
       })},
      {.key = "adapter_firmware",
       .name = "adapter firmware",
       .read = of_ports([](const InfinibandPort& port) { return std::optional(port.firmware); })},
      {.key = "kernel", .name = "kernel", .read = of_node([](const Node& node) {
                                            return node.kernel;
                                          })},
      {.key = "bios", .name = "BIOS", .read = of_node([](const Node& node) { return node.bios; })}};
  return items;
}

Strings allowed_values(const Value& ordered) {
  if (const auto* text = std::get_if<std::string>(&ordered)) return {*text};
  if (const auto* whole = std::get_if<std::int64_t>(&ordered)) return {std::to_string(*whole)};
  if (const auto* number = std::get_if<double>(&ordered)) return {fmt::format("{:g}", *number)};
  const auto* list = std::get_if<RawJson>(&ordered);
  if (list == nullptr) return {};
  const JsonDocument document(list->text, "expect");
  Strings allowed;
  for (const simdjson::dom::element each : json::as_list(document.root()))
    allowed.push_back(each.is_string() ? std::string(std::string_view(each))
                                       : simdjson::minify(each));
  return allowed;
}

bool is_as_ordered(const OrderItem& item, const Strings& allowed, const std::string& found) {
  return std::ranges::any_of(allowed, [&](const std::string& each) {
    if (!item.tolerance)
      return glob_matches(lower_case(join(words(each), " ")), lower_case(join(words(found), " ")));
    const double wanted = parse_number(each).value_or(-1);
    return std::abs(parse_number(found).value_or(NAN) - wanted) <=
           item.tolerance.value_or(0) * wanted;
  });
}

Values order_of(const Result& good) {
  Values order;
  for (const OrderItem& item : order_items()) {
    std::set<std::string> seen;
    for (const FoundValue& found : item.read(good)) seen.insert(found.text);
    if (seen.contains("")) continue;
    Json values = Json::array();
    for (const std::string& text : seen)
      values.push_back(item.tolerance ? Json::parse(text) : Json(as_glob(text)));
    order[item.key] = RawJson{compact_text(values.size() == 1 ? values.front() : values)};
  }
  return order;
}

}  // namespace gpuvet
