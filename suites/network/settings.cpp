#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::network {
namespace {

Findings judge_gpudirect(const Evidence& evidence, const Rails& rails) {
  const Node& node = evidence.result.node;
  const std::optional<bool> wanted = network_of(evidence.policy).gpudirect;
  if (wanted == false)
    return driver::not_applicable("The policy says that GPUDirect RDMA is not used.");
  if (!wanted &&
      std::ranges::all_of(rails, [](const Rail& rail) { return rail.port.bus_id.empty(); }))
    return driver::not_applicable("The adapters are emulated.");
  if (!wanted && std::ranges::all_of(evidence.result.gpus, [](const Gpu& gpu) {
        return contains(gpu.name, "GeForce") || gpu.integrated;
      }))
    return driver::not_applicable("No GPU here supports GPUDirect RDMA.");
  if (node.system.rdma && (node.system.rdma->peermem || node.system.rdma->dma_buf)) return {};
  if (!wanted && !has_connections(rails.front().port))
    return driver::unseen(
        "The EFA driver may provide GPUDirect RDMA in its own way, which cannot be checked.");
  if (!node.system.rdma || !node.system.module.loaded)
    return driver::unseen("The kernel's modules are hidden.");
  return {with_effect(
      finding("network.gpudirect_off", "GPUDirect RDMA is not available.",
              {"nvidia-peermem is not loaded",
               node.system.module.open ? "dma-buf needs Linux 5.12; this is " + node.kernel
                                       : "dma-buf needs the open kernel module"}),
      wanted ? Effect::fail : Effect::warn)};
}

std::string note_gpudirect(const Evidence& evidence) {
  const RdmaStack stack = evidence.result.node.system.rdma.value_or(RdmaStack{});
  if (stack.peermem) return stack.dma_buf ? "by nvidia-peermem or dma-buf" : "by nvidia-peermem";
  return stack.dma_buf ? "by dma-buf" : "";
}

Findings judge_locked_memory(const Evidence& evidence, const Rails& rails) {
  // NCCL registers hundreds of MiB for each GPU.
  constexpr std::int64_t least_bytes = std::int64_t{4} << 30;
  const RdmaStack stack = evidence.result.node.system.rdma.value_or(RdmaStack{});
  if (!evidence.result.node.system.container.empty() &&
      std::ranges::none_of(rails, [](const Rail& rail) { return rail.port.usable; }))
    return driver::unseen(
        "This container has no RDMA device, so its locked-memory limit may not be that of a real "
        "job.");
  if (!stack.locked_bytes) return driver::unseen("The limit on locked memory is hidden.");
  if (*stack.locked_bytes < 0 || *stack.locked_bytes >= least_bytes) return {};
  const Finding found =
      finding("network.memlock_low",
              fmt::format("Locked memory is limited to {}.",
                          bytes_text(static_cast<std::uint64_t>(*stack.locked_bytes))));
  if (!stack.may_lock_all) return {found};
  Finding note = with_effect(found, Effect::info);
  note.evidence = {"this process is exempt, but an ordinary user's job may not be"};
  return {note};
}

std::string note_locked_memory(const Evidence& evidence) {
  const auto bytes = evidence.result.node.system.rdma.value_or(RdmaStack{}).locked_bytes;
  if (!bytes) return {};
  return *bytes < 0 ? "unlimited" : bytes_text(static_cast<std::uint64_t>(*bytes));
}

std::optional<Finding> gid_fault(const InfinibandPort& port, const Rails& rails) {
  if (!port.gids) return std::nullopt;
  const auto kind = best_gid_kind(port);
  const auto better = std::ranges::count_if(
      rails, [&](const Rail& other) { return best_gid_kind(other.port) > kind; });
  if (kind > GidKind::link_local && better == 0) return std::nullopt;
  std::string predicate = "has no RoCE v2 GID.";
  if (kind)
    predicate = kind == GidKind::ipv6 ? "has no IPv4 GID."
                                      : "has only a link-local GID, which cannot be routed.";
  Strings lines;
  if (!port.interface.empty()) lines.push_back("its interface is " + port.interface);
  if (better > 0)
    lines.push_back(fmt::format("{} of the other rails have an address that it lacks", better));
  return against_siblings(about_port("network.gid_missing", port.name, predicate, lines), better,
                          rails);
}

std::optional<Finding> mtu_fault(const InfinibandPort& port, const Rails& rails,
                                 std::optional<int> wanted) {
  int largest = wanted.value_or(0);
  for (const Rail& other : rails) largest = wanted ? largest : std::max(largest, other.port.mtu);
  if (port.mtu == 0 || port.mtu >= largest) return std::nullopt;
  return with_effect(
      about_port("network.mtu_low", port.name, fmt::format("has an MTU of {}.", port.mtu),
                 {fmt::format("its interface is {}; {} {}", port.interface,
                              wanted ? "the policy expects" : "another rail has", largest)}),
      wanted ? Effect::fail : Effect::warn);
}

Findings judge_roce(const Evidence& evidence, const Rails& all) {
  Rails rails = all;
  std::erase_if(rails, [](const Rail& rail) { return !rail.port.ethernet || !is_up(rail.port); });
  if (rails.empty()) return driver::not_applicable("No rail that is up carries RoCE.");
  const std::optional<int> mtu = network_of(evidence.policy).mtu;
  Findings findings;
  for (const Rail& rail : rails) {
    // A container sees only the addresses and interfaces of its own network.
    const bool is_hidden = !rail.port.gids || (rail.port.gids->empty() &&
                                               !evidence.result.node.system.container.empty());
    if (is_hidden || (mtu && rail.port.mtu == 0)) {
      const Finding hidden =
          driver::unseen("The GIDs or the MTU of a RoCE port are hidden.").front();
      findings.push_back(mtu ? with_effect(hidden, Effect::skip) : hidden);
    } else if (auto found = gid_fault(rail.port, rails)) {
      findings.push_back(*found);
    }
    if (auto found = mtu_fault(rail.port, rails, mtu)) findings.push_back(*found);
  }
  return findings;
}

}  // namespace

Descriptor gpudirect() {
  return of_rails(
      {.purpose = "The adapters can reach the GPUs' memory.",
       .method = "Looks for nvidia-peermem, or for the open kernel module on a kernel that "
                 "has dma-buf for RDMA.",
       .note = note_gpudirect},
      judge_gpudirect);
}

Descriptor locked_memory() {
  return of_rails(
      {.purpose = "A job started in the same way as gpuvet can lock enough memory for RDMA.",
       .method = "Reads this process's own limit, which must be 4 GiB or more.",
       .note = note_locked_memory},
      judge_locked_memory);
}

Descriptor roce() {
  return of_rails({.purpose = "Each RoCE rail has an address and the full MTU.",
                   .method = "Reads each port's GID table and its interface's MTU, and compares "
                             "them with the policy and the other rails."},
                  judge_roce);
}

}  // namespace gpuvet::network
