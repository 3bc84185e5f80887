#include "suites/sharing/rules.hpp"

#include <fmt/format.h>

#include "harness/base/enum_names.hpp"

namespace gpuvet::sharing_rules {
namespace {

using timeline::Sharing;

std::string words_for(Sharing sharing) {
  constexpr std::array words{"one after the other", "time-sliced", "concurrent",
                             "partly concurrent", "unknown"};
  return words.at(static_cast<std::size_t>(sharing));
}

Sharing expected_sharing(const Evidence& evidence) {
  if (under_mps(evidence.record)) return Sharing::concurrent;
  // Pascal brought preemption of a running kernel.
  return capability(evidence.gpu) >= 60 ? Sharing::time_sliced : Sharing::serial;
}

}  // namespace

Sharing sharing_of(const Record& record) {
  return from_name<Sharing>(detail_of<std::string>(record, "sharing")).value_or(Sharing::unknown);
}

bool under_mps(const Record& record) {
  return detail_of<bool>(record, "mps_client");
}

std::string note(const Evidence& evidence) {
  return words_for(sharing_of(evidence.record)) + (under_mps(evidence.record) ? ", under MPS" : "");
}

Findings assess(const Evidence& evidence) {
  const Sharing expected = expected_sharing(evidence);
  if (sharing_of(evidence.record) != expected) {
    return {finding("sharing.unexpected", fmt::format("Processes ran {}; expected {}.",
                                                      note(evidence), words_for(expected)))};
  }
  constexpr double least_fair_percent = 70;
  const Metric* fairness = find_metric(evidence.record, "fairness");
  if (fairness == nullptr || fairness->value >= least_fair_percent) return {};
  return {finding("sharing.unfair", "Identical processes did not get equal GPU time.",
                  {fmt::format("{}: one got {:.0f}% of what another did", evidence.record.id,
                               fairness->value)})};
}

Requirements several_processes() {
  return {.inapplicable = [](const Gpu& gpu) {
    return gpu.compute_mode == "exclusive_process"
               ? "The compute mode is EXCLUSIVE_PROCESS: processes do not share."
               : "";
  }};
}

}  // namespace gpuvet::sharing_rules
