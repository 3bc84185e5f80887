#include <fmt/format.h>

#include <ranges>

#include "suites/catalogue.hpp"
#include "suites/host/rules.hpp"

namespace gpuvet::host {
namespace {

Findings judge_balance(const Node& node, const Host& host) {
  if (node.virtual_machine)
    return driver::not_applicable("A virtual machine's memory layout is set by its configuration.");
  if (host.numa_nodes.empty()) return driver::unseen("The NUMA nodes are hidden.");
  std::map<int, std::uint64_t> sockets;
  for (const NumaNode& each : host.numa_nodes)
    sockets[each.socket.value_or(each.number)] += each.memory_bytes;
  if (sockets.size() < 2) return driver::not_applicable("There is one socket.");
  const auto [least, most] = std::ranges::minmax(sockets | std::views::values);
  // The first socket gives up to a few GiB to the firmware and the crash kernel. One DIMM of 24 is
  // 4%.
  constexpr std::uint64_t reserved = std::uint64_t{4} << 30U;
  if (most - least <= std::max(reserved, most / 100 * 3)) return {};
  Strings lines;
  for (const auto& [socket, bytes] : sockets)
    lines.push_back(fmt::format("socket {}: {}", socket, bytes_text(bytes)));
  return {finding(
      "host.memory_uneven",
      "The sockets have different amounts of host memory; a DIMM may be missing or disabled.",
      lines)};
}

}  // namespace

Descriptor memory_balance() {
  return of_host({.purpose = "Each socket has the same amount of memory.",
                  .method = "Adds up the NUMA nodes of each socket. Those without CPUs, such as a "
                            "GPU's, are left out."},
                 judge_balance);
}

}  // namespace gpuvet::host
