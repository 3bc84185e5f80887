#include "harness/analysis/cluster/rail_map.hpp"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "harness/analysis/noise/noise.hpp"
#include "harness/base/enum_names.hpp"

namespace gpuvet::analysis {
namespace {

using RailPorts = std::vector<std::optional<MappedPort>>;

/// Of two that are equally common, the greater.
template <class T>
T commonest(const std::map<T, int>& counts) {
  const auto best = std::ranges::max_element(
      counts, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
  return best == counts.end() ? T{} : best->first;
}

/// Of the ports that are up, and for which `value_of` has one.
template <class T>
T usual_on(const RailPorts& ports,
           const std::function<std::optional<T>(const InfinibandPort&)>& value_of) {
  std::map<T, int> counts;
  for (const auto& each : ports) {
    if (!each || !is_up(each->bounded.rail.port)) continue;
    if (const auto value = value_of(each->bounded.rail.port)) ++counts[*value];
  }
  return commonest(counts);
}

bool is_same_place(const InfinibandPort& a, const InfinibandPort& b) {
  if (a.bus_id.empty() || b.bus_id.empty()) return a.name == b.name;
  return a.bus_id == b.bus_id && place_on_card(a) == place_on_card(b);
}

MappedPort lacking_port(const NodeNetwork& node, const BoundedRail& usual) {
  MappedPort port{.bounded = usual};
  for (const InfinibandPort& other : node.other_ports) {
    if (!is_same_place(other, usual.rail.port)) continue;
    port.bounded.rail.port = other;
    return port;
  }
  port.bounded.rail.port = {.name = usual.rail.port.name};
  port.outcome.cause = node.in_container ? RailCause::untested : RailCause::missing;
  if (node.in_container)
    port.outcome.stop = {.code = "network.no_device",
                         .summary = "The port's device is not available in this container."};
  return port;
}

RailPorts place_ports(const NodeNetwork& node, const NodeNetwork& model) {
  RailPorts ports(model.rails.size());
  std::vector<const BoundedRail*> unplaced;
  for (std::size_t i = 0; i < node.rails.size(); ++i) {
    const auto same = std::ranges::find_if(model.rails, [&](const BoundedRail& each) {
      return is_same_place(each.rail.port, node.rails[i].rail.port);
    });
    if (node.rails.size() == ports.size()) {
      ports[i] = MappedPort{.bounded = node.rails[i]};
    } else if (same != model.rails.end()) {
      ports[static_cast<std::size_t>(same - model.rails.begin())] =
          MappedPort{.bounded = node.rails[i]};
    } else {
      unplaced.push_back(&node.rails[i]);
    }
  }
  for (const BoundedRail* rail : unplaced) {
    const auto free = std::ranges::find_if(ports, [](const auto& each) { return !each; });
    (free == ports.end() ? ports.emplace_back() : *free) = MappedPort{.bounded = *rail};
  }
  for (std::size_t i = 0; i < model.rails.size(); ++i) {
    if (!ports[i] && node.kind == model.kind) ports[i] = lacking_port(node, model.rails[i]);
  }
  return ports;
}

void judge_settings(RailPorts& ports, const std::vector<NodeNetwork>& nodes) {
  const auto gid_kind = usual_on<GidKind>(ports, best_gid_kind);
  const int mtu = usual_on<int>(ports, [](const InfinibandPort& port) { return port.mtu; });
  std::map<std::string, std::map<int, int>> rates;
  for (const auto& each : ports) {
    if (each && is_up(each->bounded.rail.port))
      ++rates[each->bounded.rail.port.model][each->bounded.rail.port.gigabits];
  }
  for (std::size_t node = 0; node < ports.size(); ++node) {
    auto& mapped = ports[node];
    if (!mapped || mapped->outcome.cause != RailCause::none) continue;
    const InfinibandPort& port = mapped->bounded.rail.port;
    RailOutcome& outcome = mapped->outcome;
    const auto gid = gid_of(port, gid_kind);
    mapped->gid_index = gid.value_or(0);
    if (port.mtu > 0 && port.mtu < mtu) mapped->usual_mtu = mtu;
    if (!is_up(port)) {
      outcome = {
          .cause = RailCause::down,
          .stop = Stop{.code = port_down_code,
                       .summary = fmt::format("it is {}, {}", port.state, port.physical_state)}};
    } else if (port.ethernet && !best_gid_kind(port) && (!port.gids || nodes[node].in_container)) {
      outcome = {.cause = RailCause::untested,
                 .stop = Stop{.code = "network.no_device",
                              .summary = "The port's GID table cannot be read."}};
    } else if (port.ethernet && !gid) {
      outcome = {.cause = RailCause::gid, .usual = "RoCE v2 " + name_of(gid_kind)};
    } else if (const int usual = commonest(rates[port.model]); port.gigabits < usual) {
      outcome = {.cause = RailCause::slow,
                 .usual = fmt::format("{} Gb/s", usual),
                 .stop = Stop{
                     .code = "network.port_slow",
                     .summary = fmt::format("it runs at {} Gb/s, {}X", port.gigabits, port.lanes)}};
    }
  }
}

}  // namespace

NodeNetwork network_of_node(const Result& result, const std::string& check) {
  const Policy policy = result.policy.value_or(Policy{});
  const Gpu first = result.gpus.empty() ? Gpu{} : result.gpus.front();
  NodeNetwork node{.hostname = result.node.hostname,
                   .kind = fmt::format("{} x {}", result.gpus.size(), first.name),
                   .in_container = !result.node.system.container.empty()};
  const Rails rails = rails_of(result.node, result.gpus, policy);
  for (const Rail& rail : rails) {
    if (!has_connections(rail.port)) continue;
    const auto bounds_on = [&](const std::string& metric, const char* link) {
      return bounds_for(
          policy, first,
          {.check = check, .metric = metric, .is_headline = metric == "rate", .link = link});
    };
    node.rails.push_back(
        {.rail = rail,
         .rate = bounds_on("rate", "rdma"),
         .gpu_rate = bounds_on("rate", gpu_link_of(rail.port)),
         .latency = bounds_on("latency", "rdma"),
         .is_compared = noise_of(policy.noise, check, "rate").effect >= Effect::warn});
  }
  for (const InfinibandPort& port : result.node.system.infiniband) {
    if (role_of(port, rails) != PortRole::rail) node.other_ports.push_back(port);
  }
  return node;
}

RailMap map_rails(const std::vector<NodeNetwork>& nodes) {
  if (nodes.empty()) return {};
  std::map<std::size_t, int> counts;
  for (const NodeNetwork& node : nodes) {
    if (!node.rails.empty()) ++counts[node.rails.size()];
  }
  const NodeNetwork& model = *std::ranges::find(
      nodes, commonest(counts), [](const NodeNetwork& node) { return node.rails.size(); });
  RailMap map;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    RailPorts ports = place_ports(nodes[node], model);
    if (map.size() < ports.size()) map.resize(ports.size(), RailPorts(nodes.size()));
    for (std::size_t rail = 0; rail < ports.size(); ++rail)
      map[rail][node] = std::move(ports[rail]);
  }
  for (std::size_t rail = 0; rail < map.size(); ++rail) {
    judge_settings(map[rail], nodes);
    for (auto& port : map[rail]) {
      if (!port) continue;
      port->outcome.rail = static_cast<int>(rail);
      port->outcome.port = port->bounded.rail.port.name;
      port->outcome.limit_gb_s = port->bounded.rail.limit_gb_s;
    }
  }
  return map;
}

}  // namespace gpuvet::analysis
