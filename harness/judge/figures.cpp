#include "harness/judge/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/site_bounds.hpp"
#include "harness/model/check/clock_causes.hpp"
#include "harness/model/policy/bounds.hpp"

namespace gpuvet {
namespace {

/// Clocks are reported in steps, and timers are not exact.
constexpr double ceiling_margin = 1.03;

struct Shortfall {
  Effect effect = Effect::fail;
  std::string text;
  /// It would fail, if its limit were confirmed.
  bool is_spared = false;
};

std::string reading(const Descriptor& check, const Metric& metric) {
  return fmt::format("{} {}: {} {}", check.id, metric.name, figure_text(metric.value), metric.unit);
}

std::optional<Shortfall> shortfall(const Metric& metric, const Bounds& bounds,
                                   const std::optional<Limit>& limit) {
  if (bounds.min && metric.value < *bounds.min) {
    return Shortfall{.text = "is below the policy's minimum of " + figure_text(*bounds.min)};
  }
  if (bounds.max && metric.value > *bounds.max) {
    return Shortfall{.text = "is above the policy's maximum of " + figure_text(*bounds.max)};
  }
  if (!limit) return std::nullopt;
  const double percent = 100 * metric.value / limit->peak;
  const bool fails = percent < bounds.fail_below_percent.value_or(0);
  if (!fails && percent >= bounds.warn_below_percent.value_or(0)) return std::nullopt;
  return Shortfall{
      .effect = fails && limit->confirmed ? Effect::fail : Effect::warn,
      .text = fmt::format(
          "is {:.1f}% of {} ({}{}); {:g}% is expected", percent, figure_text(limit->peak),
          limit->basis, limit->confirmed ? "" : ", unconfirmed",
          (fails ? bounds.fail_below_percent : bounds.warn_below_percent).value_or(0)),
      .is_spared = fails && !limit->confirmed};
}

/// A figure, and whose bounds it misses.
struct Miss {
  Shortfall shortfall;
  bool of_site = false;
  bool of_defaults = false;
  /// Its best sample is within all bounds.
  bool at_times = false;
};

Finding missed_site_bound(const Descriptor& check, const Metric& metric) {
  Finding found =
      finding("figure.out_of_bounds", fmt::format("The {} measurement of {} misses the policy's "
                                                  "threshold. Nothing recorded points to a fault.",
                                                  metric.name, check.id));
  found.fix =
      "Check that the policy's threshold suits this GPU model and this level. If other nodes meet "
      "it, `gpuvet compare` shows how they differ.";
  return found;
}

Finding cause_of(const Miss& miss, const Descriptor& check, const Metric& metric,
                 const Evidence& evidence) {
  if (evidence.conditions.mps_client)
    return finding("gpu.under_mps",
                   "The check ran as a client of an MPS server, which may have limited it.");
  const Effect effect = miss.shortfall.effect;
  const auto cause = check.explain_low ? check.explain_low(evidence) : clock_cause(evidence);
  const bool is_healthy = miss.of_site && !miss.of_defaults;
  // These say that the figure is not the GPU's own, so it cannot fail the GPU. Nor can it meet the
  // site's bound.
  if (cause && effect_of(*cause) == Effect::error) return *cause;
  if (cause && has_trait(*cause, &FindingKind::excuses)) {
    if (is_healthy && !miss.at_times) return with_effect(missed_site_bound(check, metric), effect);
    return with_effect(*cause,
                       miss.of_site && effect == Effect::fail ? Effect::error : Effect::warn);
  }
  if (cause && !(is_healthy && has_trait(*cause, &FindingKind::last_resort)))
    return with_effect(*cause, effect);
  if (is_healthy) return with_effect(missed_site_bound(check, metric), effect);
  return with_effect(
      finding("figure.out_of_bounds",
              fmt::format("The {} measurement of {} misses its threshold, and no cause was found.",
                          metric.name, check.id)),
      effect);
}

}  // namespace

std::optional<Finding> judge_figure(Metric& metric, const MetricSpec& spec, const Descriptor& check,
                                    const Evidence& evidence) {
  auto limit = spec.limit ? spec.limit(evidence) : std::nullopt;
  if (limit && !(limit->peak > 0)) limit.reset();
  const auto bounds_of = [&](Whose whose) {
    return bounds_for(evidence.policy, evidence.gpu,
                      {.check = check.id,
                       .metric = metric.name,
                       .is_headline = metric.name == check.metrics.front().name,
                       .link = limit ? limit->link : ""},
                      whose);
  };
  const Bounds bounds = bounds_of(Whose::all);
  metric.floor = bounds.min;
  metric.judged = spec.assessed || bounds.min || bounds.max ||
                  (limit && (bounds.fail_below_percent || bounds.warn_below_percent));
  if (limit) {
    metric.peak = limit->peak;
    metric.peak_basis = limit->basis;
    if (bounds.fail_below_percent && limit->confirmed) {
      metric.floor =
          std::max(bounds.min.value_or(0), limit->peak * *bounds.fail_below_percent / 100);
    }
    if (limit->confirmed && metric.value > ceiling_margin * limit->ceiling) {
      return finding(
          "figure.impossible",
          check.id + " measured more than the hardware can do, so the measurement is invalid.",
          {fmt::format("{}; the physical maximum is {} ({})", reading(check, metric),
                       figure_text(limit->ceiling), limit->basis)});
    }
  }
  if (spec.floors_assessed) limit.reset();
  const auto missed = shortfall(metric, bounds, limit);
  if (!missed) return std::nullopt;
  const std::string line = reading(check, metric) + " " + missed->text;
  const auto of_site = shortfall(metric, bounds_of(Whose::sites), limit);
  if (of_site && of_site->is_spared) return unapplied_bound(check.id, line);
  const Miss miss{
      .shortfall = *missed,
      .of_site = of_site && of_site->effect == missed->effect,
      .of_defaults = shortfall(metric, bounds_of(Whose::defaults), limit).has_value(),
      .at_times = !metric.samples.empty() &&
                  !shortfall({.value = std::ranges::max(metric.samples)}, bounds, limit)};
  Finding cause = cause_of(miss, check, metric, evidence);
  cause.evidence.insert(cause.evidence.begin(), line);
  return cause;
}

}  // namespace gpuvet
