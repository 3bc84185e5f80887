#include "harness/judge/siblings.hpp"

#include <fmt/format.h>

#include "harness/analysis/digest/kinds.hpp"
#include "harness/analysis/noise/estimate.hpp"
#include "harness/model/check/clock_causes.hpp"

namespace gpuvet {
namespace {

/// Its figures are the GPU's own.
bool is_undisturbed(const Record& record) {
  return !record.stop && record.status != Status::skip && record.status != Status::error &&
         !(record.conditions && record.conditions->mps_client);
}

/// As a share of its limit where it has one, so that a narrower slot is no fault.
double merit(const Metric& metric) {
  return metric.peak > 0 ? metric.value / metric.peak.value_or(1) : metric.value;
}

std::vector<double> merits_of_siblings(const Result& result, const Record& own,
                                       const Metric& metric) {
  const analysis::Model model = analysis::model_of(*gpu_of(result, own));
  std::vector<double> merits;
  for (const Record& other : result.checks) {
    if (other.id != own.id || &other == &own || !is_undisturbed(other)) continue;
    const Gpu* gpu = gpu_of(result, other);
    const Metric* same = find_metric(other, metric.name);
    if (gpu == nullptr || same == nullptr || same->peak.has_value() != metric.peak.has_value())
      continue;
    if (other.version == own.version && other.parameters == own.parameters &&
        !difference(model, analysis::model_of(*gpu))) {
      merits.push_back(merit(*same));
    }
  }
  return merits;
}

struct Lag {
  Record* record = nullptr;
  const Descriptor* check = nullptr;
  Finding finding;
  /// As a logarithm.
  double loss = 0;
};

std::optional<Lag> lag(const Evidence& evidence, const Descriptor& check, const Metric& metric) {
  const std::vector<double> others = merits_of_siblings(evidence.result, evidence.record, metric);
  if (others.empty()) return std::nullopt;
  const analysis::Noise noise = analysis::noise_of(evidence.policy.noise, check.id, metric.name);
  // Above the middle, so that the better half sets the mark where half of a node is slow.
  const double usual = quantile(others, 0.6);
  const double change = analysis::log_of(merit(metric)) - analysis::log_of(usual);
  const double allowance = analysis::fixed_allowance(noise);
  if (noise.effect < Effect::warn || -change <= allowance) return std::nullopt;

  Finding found = finding(
      "sibling.slow",
      fmt::format("GPU {} is slower than the other GPUs of that model in this node.",
                  evidence.gpu.index),
      {fmt::format("{} {}: {} {} is {} relative to {}; the tolerance is {}", check.id, metric.name,
                   figure_text(metric.value), metric.unit, analysis::change_text(change),
                   count_text(others.size(), "other GPU"), analysis::change_text(-allowance))});
  const Gpu& gpu = evidence.gpu;
  if (const auto slowdown = protective_slowdown(evidence))
    found.evidence.push_back(slowdown->summary);
  if (gpu.power_limit_w < gpu.rated_power_w)
    found.evidence.push_back(lowered_power_limit(gpu, {}).summary);
  if (const auto& seen = evidence.conditions; seen.sm_clock_mhz && seen.temperature_c) {
    found.evidence.push_back(fmt::format("it ran at {} MHz and up to {:.0f} C",
                                         figure_text(seen.sm_clock_mhz->median),
                                         seen.temperature_c->max));
  }
  // Of two GPUs, one may just be unusually good; and hosts are not built symmetrically.
  const bool certain = others.size() > 1 && !check.execution.uses_host_link;
  return Lag{
      .check = &check,
      .finding = with_effect(found, std::min(noise.effect, certain ? Effect::fail : Effect::warn)),
      .loss = -change};
}

/// Under a power limit a leaky chip holds a lower clock, most of all in the precision that draws
/// most.
bool is_within_chip_variation(const Lag& own, const std::vector<Lag>& all) {
  constexpr double large_share = 0.85;
  return !own.check->precision.empty() && own.loss < -analysis::log_of(large_share) &&
         std::ranges::none_of(
             all,
             [&](const Lag& other) {
               return other.record->gpus == own.record->gpus && !other.check->precision.empty() &&
                      other.check->precision != own.check->precision;
             });
}

}  // namespace

void judge_siblings(Result& result, const Policy& policy, const Catalogue& catalogue) {
  if (result.gpus.size() < 2) return;
  std::vector<Lag> lags;
  for (Record& record : result.checks) {
    const Descriptor* check = find_check(catalogue, record.id);
    // A check across GPUs compares them itself, and a failure has its cause already.
    if (check == nullptr || !has_rules_for(*check, record) || check->execution.across_gpus ||
        gpu_of(result, record) == nullptr || !is_undisturbed(record) ||
        record.status == Status::fail) {
      continue;
    }
    for (const MetricSpec& spec : check->metrics) {
      const Metric* metric = find_metric(record, spec.name);
      if (metric == nullptr || !spec.limit || spec.assessed || spec.better != Better::higher)
        continue;
      if (auto found = lag(evidence_for(result, record, policy), *check, *metric)) {
        found->record = &record;
        lags.push_back(std::move(*found));
        break;
      }
    }
  }
  for (const Lag& each : lags) {
    const bool warns = is_within_chip_variation(each, lags);
    each.record->findings.push_back(warns ? with_effect(each.finding, Effect::warn) : each.finding);
    each.record->status = status_for(worst_effect(each.record->findings));
  }
}

}  // namespace gpuvet
