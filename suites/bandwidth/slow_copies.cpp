#include "suites/bandwidth/slow_copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/statistics.hpp"
#include "harness/model/check/clock_causes.hpp"
#include "suites/bandwidth/link.hpp"
#include "suites/health/pcie_errors.hpp"

namespace gpuvet::bandwidth {
namespace {

/// See docs/detection.md for what quiet and saturated hosts give.
constexpr double slow_memory_gb_s = 3;

/// The busiest host that was seen never held a copy below 27% of the link, let alone all of them.
constexpr double least_busy_share = 0.15;

/// The GPU's copies of pinned memory that nothing disturbed.
std::vector<const Record*> pinned_copies(const Evidence& evidence) {
  std::vector<const Record*> copies{&evidence.record};
  for (const Record& each : evidence.result.checks) {
    if (each.gpus == evidence.record.gpus && each.parameters.contains("copy_bytes") &&
        each.id != evidence.record.id && each.id.starts_with("bandwidth.") &&
        !each.id.ends_with("_pageable") && !each.stop && !each.metrics.empty() &&
        !(each.conditions && sharing(*each.conditions))) {
      copies.push_back(&each);
    }
  }
  return copies;
}

/// Sorted. Those that the figure is not among say nothing of it.
std::vector<double> rates_of(const Metric& rate) {
  std::vector<double> rates = rate.samples;
  std::erase_if(rates, [](double each) { return !(each > 0); });
  std::ranges::sort(rates);
  if (rates.empty() || rate.value < rates.front() || rate.value > rates.back()) return {rate.value};
  return rates;
}

double spread_percent(const Record& copy) {
  // The figure is the best round's, whose samples come first. Worse rounds do not explain it.
  Metric rate = copy.metrics.front();
  std::vector<double>& samples = rate.samples;
  const bool has_rounds =
      detail_of<bool>(copy, steadied_detail) && samples.size() > 2 * round_count;
  if (has_rounds) samples.resize(samples.size() / round_count);
  std::vector<double> rates = rates_of(rate);
  // One hiccup among many copies is no busy host.
  if (rates.size() >= (has_rounds ? 9U : 10U)) rates.erase(rates.begin());
  return rates.back() > 0 ? 100 * (rates.back() - rates.front()) / median(rates) : 0;
}

double fastest_one_way(const std::vector<const Record*>& copies) {
  double fastest = 0;
  for (const Record* copy : copies) {
    const double directions = contains(copy->id, "both_ways") ? 2 : 1;
    fastest = std::max({fastest, rates_of(copy->metrics.front()).back() / directions,
                        metric_value(*copy, "unhindered")});
  }
  return fastest;
}

/// What a link that is slow in itself would not show.
Strings signs_of_slow_host(const Evidence& evidence, const HostLoad& load, const Limit& link) {
  Strings signs;
  const double fastest = fastest_one_way(pinned_copies(evidence));
  if (fastest > link.peak / 2) {
    signs.push_back(
        fmt::format("one copy reached {} GB/s, which a link at half this speed could not carry",
                    figure_text(fastest)));
  }
  if (const double spread = std::max(load.spread_percent, spread_percent(evidence.record));
      spread >= unsteady_percent && fastest > least_busy_share * link.peak) {
    signs.push_back(
        fmt::format("copies varied by {:.0f}%, but a slow link would be steady", spread));
  }
  if (load.memory_gb_s > 0 && load.memory_gb_s < slow_memory_gb_s) {
    signs.push_back(
        fmt::format("a CPU copied host memory at only {} GB/s", figure_text(load.memory_gb_s)));
  }
  return signs;
}

}  // namespace

std::optional<HostLoad> host_load(const Evidence& evidence, double one_way_rate) {
  if (degraded_link(evidence, one_way_rate) || !health::pcie_errors(evidence).empty())
    return std::nullopt;
  std::vector<const Record*> copies = pinned_copies(evidence);
  // Those that have the most samples, and that the quick level has too.
  const auto is_minor = [](const Record* copy) {
    return find_metric(*copy, "unhindered") == nullptr;
  };
  if (!std::ranges::all_of(copies, is_minor)) std::erase_if(copies, is_minor);
  std::vector<double> spreads;
  std::vector<double> memory_rates;
  for (const Record* copy : copies) {
    spreads.push_back(spread_percent(*copy));
    if (const auto rate = detail_of<double>(*copy, host_memory_detail); rate > 0)
      memory_rates.push_back(rate);
  }
  const auto middle = [](const std::vector<double>& values) {
    return values.empty() ? 0 : std::round(100 * median(values)) / 100;
  };
  return HostLoad{.spread_percent = middle(spreads), .memory_gb_s = middle(memory_rates)};
}

Finding explain_slow_copy(const Evidence& evidence, double one_way_rate) {
  // With the slot hidden, the limit has already followed the link down.
  const auto degraded = degraded_link(evidence, one_way_rate);
  if (degraded && slot_is_visible(evidence.gpu)) return *degraded;
  if (const Findings errors = health::pcie_errors(evidence); !errors.empty()) {
    return finding("link.slow", "Copies between host and GPU are slow, on a link that has errors.",
                   errors.back().evidence);
  }
  if (auto slowdown = protective_slowdown(evidence)) return *slowdown;
  if (!degraded && !evidence.conditions.numa_error.empty()) {
    return finding("link.remote_numa", "Host memory was not on the GPU's NUMA node.",
                   {evidence.conditions.numa_error});
  }
  const auto load = host_load(evidence, one_way_rate);
  const auto link = link_limit(evidence, 1, one_way_rate);
  if (Strings signs = load && link ? signs_of_slow_host(evidence, *load, *link) : Strings{};
      !signs.empty()) {
    signs.insert(signs.begin(), fmt::format("the link was {} under load, and had no errors",
                                            link ? link->basis : ""));
    return finding("link.slow_host", "Copies are limited by the host, not by the GPU or its link.",
                   signs);
  }
  if (link && link->link == "c2c")
    return finding("link.c2c_slow", "Copies between the Grace CPU and the GPU are slow.");
  return finding("link.slow",
                 "Copies between host and GPU are slower than the link's speed and width explain.");
}

}  // namespace gpuvet::bandwidth
