#include <fmt/format.h>

#include <limits>

#include "harness/model/policy/bounds.hpp"
#include "suites/catalogue.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::network {
namespace {

double rate_of(const Transfer& transfer) {
  return std::max(transfer.rate, transfer.gpu_rate);
}

std::optional<Limit> loopback_limit(const Evidence& evidence, const Transfer& transfer) {
  for (const Rail& rail : rails_in(evidence)) {
    const bool from_gpu = !evidence.record.gpus.empty();
    const double peak = from_gpu ? rail.gpu_limit_gb_s : rail.limit_gb_s;
    if (rail.port.name != transfer.port || peak <= 0) continue;
    // A loopback does not cross the wire, so it may beat the port's rate.
    return Limit{.peak = peak,
                 .ceiling = std::numeric_limits<double>::infinity(),
                 .basis = peak < rail.limit_gb_s ? "the GPU's PCIe link" : rail.basis,
                 .link = from_gpu ? gpu_link_of(rail.port) : "rdma"};
  }
  return std::nullopt;
}

std::optional<Limit> limit_of_slowest(const Evidence& evidence) {
  const Transfer* slowest = nullptr;
  for (const Transfer& each : evidence.record.transfers) {
    if (rate_of(each) > 0 && (slowest == nullptr || rate_of(each) < rate_of(*slowest)))
      slowest = &each;
  }
  return slowest == nullptr ? std::nullopt : loopback_limit(evidence, *slowest);
}

bool has_neighbour(const Result& result) {
  return std::ranges::any_of(result.checks, [](const Record& record) {
    return record.conditions && sharing(*record.conditions);
  });
}

/// With any memory, in either check.
double best_loopback_of(const Result& result, const std::string& port) {
  double best = 0;
  for (const Record& record : result.checks) {
    for (const Transfer& each : record.transfers) {
      if (each.port == port && each.peer_host.empty()) best = std::max(best, rate_of(each));
    }
  }
  return best;
}

std::optional<Finding> slow_loopback(const Evidence& evidence, const Transfer& transfer) {
  const Limit limit = loopback_limit(evidence, transfer).value_or(Limit{});
  const Bounds bounds = bounds_for(
      evidence.policy, evidence.gpu,
      {.check = evidence.record.id, .metric = "rate", .is_headline = true, .link = limit.link});
  const double rate = rate_of(transfer);
  const Effect effect = effect_of_figure(bounds, rate, limit.peak);
  if (effect < Effect::warn) return std::nullopt;
  const bool from_gpu = !evidence.record.gpus.empty();
  std::string line = amount_text(rate, "GB/s");
  if (limit.peak > 0)
    line += fmt::format(" is {:.0f}% of {} ({})", 100 * rate / limit.peak, figure_text(limit.peak),
                        limit.basis);
  if (has_neighbour(evidence.result))
    return about_port("network.busy", transfer.port, "was slow while the node was in use.", {line});
  // The adapter itself has shown that it is healthy.
  if (!from_gpu && !bounds.min &&
      effect_of_figure(bounds, best_loopback_of(evidence.result, transfer.port), limit.peak) <
          Effect::warn)
    return about_port("network.host_path_slow", transfer.port,
                      "is slow with host memory, but not with its GPU's memory.", {line});
  return with_effect(
      about_port(from_gpu ? "network.gpu_path_slow" : "network.loopback_slow", transfer.port,
                 from_gpu ? "is slow with the GPU's memory." : "is slow in loopback.", {line}),
      effect);
}

/// No other machine has a part in a loopback, so one that does not end is the adapter's fault.
Finding failed_loopback(const Evidence& evidence, const std::string& port, const Stop& stop) {
  if (stop.code == unreachable_code || stop.code == stalled_code)
    return about_port("network.loopback_failed", port,
                      "cannot complete RDMA writes to itself (loopback).", stop.evidence);
  Finding found = finding_from(stop);
  if (effect_of(found) > Effect::not_applicable) found.port = port;
  if (stop.code != "network.no_gpu_memory") return found;
  const RdmaStack stack = evidence.result.node.system.rdma.value_or(RdmaStack{});
  const bool is_required = network_of(evidence.policy).gpudirect == true;
  if (!is_required && !stack.peermem && !stack.dma_buf) return found;
  return with_effect(
      about_port("network.gpudirect_off", port, "cannot use the GPU's memory.", stop.evidence),
      is_required ? Effect::fail : Effect::warn);
}

Findings assess_loopback(const Evidence& evidence) {
  Findings findings;
  for (const Transfer& transfer : evidence.record.transfers) {
    if (transfer.stop) {
      findings.push_back(failed_loopback(evidence, transfer.port, *transfer.stop));
    } else if (auto found = slow_loopback(evidence, transfer)) {
      findings.push_back(std::move(*found));
    }
  }
  return findings;
}

std::optional<Finding> explain_slow_loopback(const Evidence& evidence) {
  for (const Transfer& transfer : evidence.record.transfers) {
    if (auto found = rate_of(transfer) > 0 ? slow_loopback(evidence, transfer) : std::nullopt)
      return found;
  }
  return std::nullopt;
}

std::string note_loopback(const Evidence& evidence) {
  const std::vector<Transfer>& transfers = evidence.record.transfers;
  return transfers.size() == 1 ? transfers.front().port
                               : "the slowest of " + count_text(transfers.size(), "rail");
}

Descriptor in_loopback(Descriptor check) {
  check.deadline_seconds = 90;
  check.requirements.adapters = true;
  check.metrics = {{.name = "rate",
                    .unit = "GB/s",
                    .counts = "bytes written, by the slowest rail",
                    .limit = limit_of_slowest,
                    .assessed = true,
                    .floors_assessed = true}};
  check.assess = assess_loopback;
  check.explain_low = explain_slow_loopback;
  check.note = note_loopback;
  return check;
}

}  // namespace

Descriptor loopback() {
  return in_loopback(
      {.purpose = "Each rail's adapter transfers host memory correctly, at its port's rate.",
       .method =
           "Each adapter in turn writes 64 MiB to itself over eight queue pairs, and every word is "
           "verified. The limit is the port's rate, or 85% of its PCIe link if that is less.",
       .execution = {.per_node = true, .worker_context = false, .uses_host_link = true}});
}

Descriptor gpu_loopback() {
  Descriptor check = in_loopback(
      {.purpose =
           "Each rail's adapter transfers its nearest GPU's memory correctly, at its port's rate.",
       .method = "As network.loopback, within the GPU's memory, by nvidia-peermem or else dma-buf.",
       .execution = {.uses_host_link = true}});
  check.requirements.inapplicable = [](const Gpu& gpu) {
    return gpu.mig ? "MIG instances share their card's adapter." : "";
  };
  return check;
}

}  // namespace gpuvet::network
