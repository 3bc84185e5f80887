#include <fmt/format.h>

#include <limits>

#include "harness/base/enum_names.hpp"
#include "suites/catalogue.hpp"
#include "suites/network/rules.hpp"

namespace gpuvet::cluster {
namespace {

std::string transfer_line(const Transfer& transfer) {
  Strings parts;
  if (transfer.rate > 0) parts.push_back(amount_text(transfer.rate, "GB/s"));
  if (transfer.gpu_rate > 0)
    parts.push_back(amount_text(transfer.gpu_rate, "GB/s") + " from the GPU");
  if (transfer.latency_us > 0) parts.push_back(amount_text(transfer.latency_us, "us"));
  if (transfer.retransmissions > 0)
    parts.push_back(
        fmt::format("{} of {} packets retransmitted", transfer.retransmissions, transfer.packets));
  if (transfer.wrong > 0) parts.push_back(count_text(transfer.wrong, "wrong value"));
  if (!transfer.errors.empty()) parts.push_back(network::counters_text(transfer.errors));
  if (const auto& stop = transfer.stop ? transfer.stop : transfer.gpu_stop)
    parts.push_back(stop->evidence.empty() ? stop->summary : stop->evidence.front());
  return fmt::format("round {}, {} {}: {}", transfer.round, transfer.receives ? "from" : "to",
                     transfer.peer_host, join(parts, ", "));
}

std::string direction_text(Direction direction) {
  constexpr std::array texts{"in both directions", "when it sends", "when it receives"};
  return texts.at(static_cast<std::size_t>(direction));
}

/// The finding's code, and what it says of the port.
std::pair<const char*, std::string> verdict_on(const RailOutcome& rail) {
  const std::string when = direction_text(rail.direction);
  switch (rail.cause) {
    case RailCause::down:
      return {"cluster.port_down", "is down"};
    case RailCause::missing:
      return {"cluster.port_missing", "is missing"};
    case RailCause::miscabled:
      return {"cluster.miscabled",
              fmt::format("is cabled to rail {}", rail.cabled_to.value_or(-1))};
    case RailCause::unreachable:
      return {"cluster.port_unreachable", "is up, but reaches no other port"};
    case RailCause::slow:
      return {"cluster.port_slow", rail.usual.empty()
                                       ? "is slow " + when
                                       : "has a slower link than the rail's usual " + rail.usual};
    case RailCause::lossy:
      return {"cluster.port_lossy", "loses packets " + when};
    case RailCause::mtu:
      return {"cluster.mtu", rail.minor ? "has a lower MTU than the rail's usual " + rail.usual
                                        : "passes only small packets " + when};
    case RailCause::gid:
      return {"cluster.gid",
              rail.usual.empty()
                  ? "is reachable only at its link-local address"
                  : "lacks the type of GID that the rail's other ports use, " + rail.usual};
    case RailCause::gpudirect:
      return {"cluster.gpudirect",
              rail.stop ? "cannot use its GPU's memory, although the rail's other ports can"
                        : "is slow or fails with its GPU's memory " + when};
    case RailCause::wrong_data:
      return {"cluster.wrong_data", "corrupts data " + when};
    case RailCause::untested:
      return {"cluster.untested", "was not tested"};
    case RailCause::none:
    case RailCause::undecided:
      break;
  }
  return {"cluster.undecided", "did not pass, but the fault may be elsewhere"};
}

Finding finding_for(const RailOutcome& rail, const Record& record) {
  const auto [code, predicate] = verdict_on(rail);
  Finding found =
      network::about_port(code, rail.port, fmt::format("on rail {} {}.", rail.rail, predicate));
  if (rail.minor) found = with_effect(found, Effect::warn);
  if (rail.cause == RailCause::untested && rail.stop) {
    // Its own code names the cause and the fix.
    const Finding cause = finding_from(*rail.stop);
    found = with_effect(cause, std::max(effect_of(cause), Effect::skip));
    found.summary =
        fmt::format("{} on rail {} was not tested. {}", rail.port, rail.rail, cause.summary);
    found.port = rail.port;
    return found;
  }
  found.direction = name_of(rail.direction);
  if (rail.stop)
    found.evidence =
        rail.stop->evidence.empty() ? Strings{rail.stop->summary} : rail.stop->evidence;
  if (!rail.failed_with.empty())
    found.evidence.push_back("it failed with " + some_of(rail.failed_with) +
                             ", which passed with other ports");
  if (rail.cause == RailCause::slow && rail.limit_gb_s > 0)
    found.evidence.push_back("its physical limit is " + amount_text(rail.limit_gb_s, "GB/s"));
  for (const Transfer& transfer : record.transfers) {
    const bool is_other_way = rail.direction != Direction::both &&
                              transfer.receives != (rail.direction == Direction::receive);
    if (transfer.port == rail.port && !is_other_way)
      found.evidence.push_back(transfer_line(transfer));
  }
  return found;
}

Findings assess_rails(const Evidence& evidence) {
  Findings findings;
  for (const RailOutcome& rail : evidence.record.rails) {
    if (rail.cause != RailCause::none) findings.push_back(finding_for(rail, evidence.record));
  }
  return findings;
}

/// A low figure may be the partner's doing, which the rounds have weighed already.
std::optional<Finding> gravest_of_rails(const Evidence& evidence) {
  const Findings findings = assess_rails(evidence);
  if (findings.empty()) return std::nullopt;
  return *std::ranges::max_element(findings, {}, effect_of);
}

std::optional<Limit> least_rail_limit(const Evidence& evidence) {
  std::optional<Limit> least;
  for (const Rail& rail : network::rails_in(evidence)) {
    if (rail.limit_gb_s <= 0 || (least && least->peak <= rail.limit_gb_s)) continue;
    least = {.peak = rail.limit_gb_s,
             .ceiling = std::numeric_limits<double>::infinity(),
             .basis = rail.basis,
             .link = "rdma"};
  }
  return least;
}

}  // namespace

Descriptor rails() {
  return {
      .purpose =
          "Every rail carries data to and from other nodes without errors and at its full rate.",
      .method =
          "Pairs of ports send RDMA writes to each other, all pairs at once and one direction at a "
          "time, from host memory and from the nearest GPU's memory. The receiver verifies every "
          "word. Two rounds with different partners find suspect ports, and two more test each "
          "suspect against ports that passed.",
      .level = Level::quick,
      .opt_in = cluster_command,
      .execution = {.per_node = true,
                    .worker_context = false,
                    .across_nodes = AcrossNodes::by_rail},
      .deadline_seconds = 40,
      .requirements = {.adapters = true},
      .metrics =
          {{.name = "rate",
            .unit = "GB/s",
            .counts =
                "bytes written, by the slowest port in its slower direction, with its best partner",
            .limit = least_rail_limit,
            .assessed = true,
            .floors_assessed = true},
           {.name = "latency",
            .unit = "us",
            .better = Better::lower,
            .counts = "time from an 8-byte write to its acknowledgement, on the slowest port with "
                      "its best partner",
            .assessed = true}},
      .assess = assess_rails,
      .explain_low = gravest_of_rails,
      .note = [](const Evidence& seen) {
        return "the slowest of " + count_text(seen.record.rails.size(), "rail");
      }};
}

}  // namespace gpuvet::cluster
