#include "harness/judge/figures.hpp"

#include <fmt/format.h>

#include "harness/model/check/clock_causes.hpp"
#include "harness/model/policy/bounds.hpp"

namespace gpuvet {
namespace {

/// Clocks are reported in steps, and timers are not exact.
constexpr double ceiling_margin = 1.03;

struct Shortfall {
  Effect effect = Effect::fail;
  std::string text;
};

std::string reading(const Descriptor& check, const Metric& metric) {
  return fmt::format("{} {}: {} {}", check.id, metric.name, figure_text(metric.value), metric.unit);
}

std::optional<Shortfall> shortfall(const Metric& metric, const Bounds& bounds,
                                   const std::optional<Limit>& limit) {
  if (bounds.min && metric.value < *bounds.min) {
    return Shortfall{.text = "is below the policy's " + figure_text(*bounds.min)};
  }
  if (bounds.max && metric.value > *bounds.max) {
    return Shortfall{.text = "is above the policy's " + figure_text(*bounds.max)};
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
          (fails ? bounds.fail_below_percent : bounds.warn_below_percent).value_or(0))};
}

Finding cause_of_low_figure(const Descriptor& check, const Metric& metric,
                            const Evidence& evidence) {
  const auto cause = check.explain_low ? check.explain_low(evidence) : clock_cause(evidence);
  if (cause) return *cause;
  return finding("figure.out_of_bounds",
                 fmt::format("The {} figure of {} is out of bounds, and nothing recorded says why.",
                             metric.name, check.id));
}

}  // namespace

std::optional<Finding> judge_figure(Metric& metric, const MetricSpec& spec, const Descriptor& check,
                                    const Evidence& evidence) {
  auto limit = spec.limit ? spec.limit(evidence) : std::nullopt;
  if (limit && !(limit->peak > 0)) limit.reset();
  const Bounds bounds = bounds_for(evidence.policy, evidence.gpu, check.id, metric.name,
                                   metric.name == check.metrics.front().name);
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
      return finding("figure.impossible", check.id + " measured more than the hardware can do.",
                     {fmt::format("{}; the most possible is {} ({})", reading(check, metric),
                                  figure_text(limit->ceiling), limit->basis)});
    }
  }
  const auto missed = shortfall(metric, bounds, spec.floors_assessed ? std::nullopt : limit);
  if (!missed) return std::nullopt;

  Finding cause = evidence.conditions.mps_client
                      ? finding("gpu.under_mps", "The worker ran as a client of an MPS server.")
                      : cause_of_low_figure(check, metric, evidence);
  cause.evidence.insert(cause.evidence.begin(), reading(check, metric) + " " + missed->text);
  // Such a cause says that the figure is not the GPU's own, so it cannot fail the GPU.
  if (effect_of(cause) == Effect::error) return cause;
  return with_effect(std::move(cause), missed->effect);
}

}  // namespace gpuvet
