#include "harness/noise/noise.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/noise/robust.hpp"
#include "harness/result/codec.hpp"
#include "harness/util/embedded.hpp"

namespace gpuvet::analysis {
namespace {

const std::vector<NoiseRule>& default_rules() {
  static const auto rules =
      from_json_text<Policy>(embedded::file("noise.json"), "noise.json").noise;
  return rules;
}

bool fits(const NoiseRule& rule, const std::string& check, const std::string& metric) {
  return glob_matches(rule.check, check) && glob_matches(rule.metric.value_or("*"), metric);
}

/// Zero for none. It is asked of every figure of every result, so it skips the other rules.
double steady_percentile(const std::string& check, const std::string& metric) {
  for (const NoiseRule& rule : default_rules()) {
    if (rule.steady_percentile && fits(rule, check, metric)) return *rule.steady_percentile;
  }
  return 0;
}

bool is_usable(double value, Better better) {
  // No time is a broken clock, where no bandwidth is a true figure.
  return std::isfinite(value) && (better == Better::lower ? value > 0 : value >= 0);
}

}  // namespace

Noise noise_of(const std::vector<NoiseRule>& site, const std::string& check,
               const std::string& metric) {
  const auto first = [&]<class T>(std::optional<T> NoiseRule::* number) -> std::optional<T> {
    for (const auto* rules : {&site, &default_rules()}) {
      for (const NoiseRule& rule : *rules) {
        if (rule.*number && fits(rule, check, metric)) return rule.*number;
      }
    }
    return std::nullopt;
  };
  const auto run = first(&NoiseRule::run_percent);
  const auto card = first(&NoiseRule::card_percent);
  return {.run = log_of_percent(run.value_or(1.5)),
          .card = log_of_percent(card.value_or(2)),
          .run_gap = log_of_percent(first(&NoiseRule::run_gap_percent).value_or(2)),
          .card_gap = log_of_percent(first(&NoiseRule::card_gap_percent).value_or(4)),
          .effect = first(&NoiseRule::effect).value_or(Effect::fail),
          .known = run || card};
}

std::vector<Observed> observed_in(const Record& record) {
  if (record.status == Status::skip || record.status == Status::error || record.stop) return {};
  return figures_in(record);
}

std::vector<Observed> figures_in(const Record& record) {
  std::vector<Observed> readings;
  for (const Metric& metric : record.metrics) {
    if (!is_usable(metric.value, metric.better)) continue;
    readings.push_back({.metric = &metric, .name = metric.name, .value = metric.value});
    const double percentile = steady_percentile(record.id, metric.name);
    if (percentile == 0) continue;
    // As a multiple of the value, which stays the one figure that the result vouches for.
    const bool has_samples =
        !metric.samples.empty() && std::ranges::all_of(metric.samples, [](double sample) {
          return std::isfinite(sample) && sample > 0;
        });
    const double factor =
        has_samples ? quantile(metric.samples, percentile / 100) / quantile(metric.samples, 0.5)
                    : 1;
    readings.push_back({.metric = &metric,
                        .name = fmt::format("{}_p{:g}", metric.name, percentile),
                        .value = metric.value * factor});
  }
  return readings;
}

}  // namespace gpuvet::analysis
