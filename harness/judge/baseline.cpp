#include "harness/judge/baseline.hpp"

#include <fmt/format.h>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/analysis/digest/column.hpp"
#include "harness/model/check/clock_causes.hpp"

namespace gpuvet {
namespace {

struct StoredFigure {
  const BaselineFigure* figure = nullptr;
  /// Why it will not do.
  std::optional<Incomparable> difference;
};

/// A baseline may hold one metric at several levels.
StoredFigure counterpart(const BaselineModel& model, const analysis::Series& series) {
  StoredFigure found;
  for (const BaselineFigure& figure : model.figures) {
    if (figure.check != series.check || figure.metric != series.metric) continue;
    const analysis::Series stored{.version = figure.version,
                                  .parameters = figure.parameters,
                                  .unit = figure.unit,
                                  .better = series.better};
    found = {.figure = &figure, .difference = difference(stored, series)};
    if (!found.difference) break;
  }
  return found;
}

const analysis::Numbers* own_runs(const BaselineFigure& figure, const Gpu& gpu) {
  const auto found = figure.runs.find(gpu.uuid);
  return found == figure.runs.end() || found->second.empty() ? nullptr : &found->second;
}

analysis::Estimate estimate_against(const BaselineFigure& figure, const Evidence& evidence,
                                    double value, const analysis::Criteria& by) {
  const analysis::Sample now{.values = {value},
                             .cpu_reference = static_cast<double>(
                                 detail_of<std::int64_t>(evidence.record, cpu_reference_detail))};
  if (const analysis::Numbers* runs = own_runs(figure, evidence.gpu)) {
    return between_runs(
        {.values = *runs, .independent = runs->size(), .cpu_reference = figure.cpu_reference_ns},
        now, by);
  }
  return between_cards({.values = {figure.value},
                        .independent = static_cast<std::size_t>(std::max(1, figure.nodes)),
                        .repeat_deviation = analysis::log_of_percent(figure.deviation_percent),
                        .cpu_reference = figure.cpu_reference_ns},
                       now, by);
}

Strings stack_changes(const Evidence& evidence, const BaselineModel& model) {
  analysis::Pool pool;
  std::vector<analysis::Setting> settings = node_settings(evidence.result, pool);
  std::ranges::copy(gpu_settings(evidence.result, evidence.gpu, pool),
                    std::back_inserter(settings));
  Strings lines;
  for (const analysis::Setting& setting : settings) {
    const auto stored = model.settings.find(*setting.name);
    if (stored == model.settings.end() || stored->second == *setting.value) continue;
    lines.push_back(fmt::format("{}: {} in the baseline, {} now", *setting.name, stored->second,
                                *setting.value));
  }
  return lines;
}

Finding loss(const Evidence& evidence, const BaselineModel& model, const BaselineFigure& figure,
             const analysis::Estimate& estimate, Effect most) {
  Strings lines{fmt::format("{} {}: {}, but the baseline has {} for {} ({}; the interval is {})",
                            figure.check, figure.metric, amount_text(estimate.after, figure.unit),
                            figure_text(estimate.before),
                            own_runs(figure, evidence.gpu) != nullptr ? "this GPU" : "this model",
                            analysis::change_text(estimate.change), interval_text(estimate))};
  if (const auto slowdown = protective_slowdown(evidence)) lines.push_back(slowdown->summary);
  std::ranges::move(stack_changes(evidence, model), std::back_inserter(lines));
  const Finding found =
      estimate.call == analysis::Call::worse
          ? finding("baseline.regression", "The GPU performs worse than its baseline.", lines)
          : finding("baseline.changed", "The GPU behaves differently from its baseline.", lines);
  return with_effect(found, std::min(effect_of(found), most));
}

std::optional<Finding> other_bits(const Evidence& evidence, const BaselineModel& model) {
  const Record& record = evidence.record;
  const bool must_be_equal = evidence.policy.equal_bits == true;
  const auto stored = model.digests.find(record.id);
  if (record.digests.empty() || (stored == model.digests.end() && !must_be_equal))
    return std::nullopt;
  if (stored == model.digests.end())
    return finding("bits.unknown", "The baseline has no output digests for " + record.id + ".");
  Strings lines = changed_bits(stored->second, record.digests);
  if (lines.empty()) return std::nullopt;
  const std::string summary = fmt::format("{} is not bit-identical to the baseline in {}.",
                                          record.id, count_text(lines.size(), "result"));
  lines.resize(std::min(lines.size(), most_bit_lines));
  std::ranges::move(stack_changes(evidence, model), std::back_inserter(lines));
  return with_effect(finding("bits.changed", summary, lines),
                     must_be_equal ? Effect::fail : Effect::warn);
}

struct Coverage {
  bool measured = false;
  bool compared = false;
};

Coverage coverage_of(const Result& result, const Gpu& gpu, const BaselineModel& model) {
  Coverage coverage;
  for (const Record& record : result.checks) {
    if (gpu_of(result, record) != &gpu) continue;
    if (!record.digests.empty() && model.digests.contains(record.id))
      coverage = {.measured = true, .compared = true};
    for (const Metric* observed : analysis::observed_in(record)) {
      coverage.measured = true;
      const StoredFigure stored =
          counterpart(model, analysis::series_of(result, record, *observed));
      if (stored.figure != nullptr && !stored.difference) coverage.compared = true;
    }
  }
  return coverage;
}

/// The count is certain where the baseline was taken on this node.
std::optional<Finding> lost_gpus(const Result& result, const Baseline& baseline,
                                 const BaselineModel& model) {
  const auto usual = static_cast<std::size_t>(model.gpus_per_node.value_or(0));
  const bool taken_here =
      baseline.origin.nodes == 1 && std::ranges::any_of(model.figures, [&](const auto& figure) {
        return std::ranges::any_of(
            result.gpus, [&](const Gpu& gpu) { return own_runs(figure, gpu) != nullptr; });
      });
  const std::size_t count = result.gpus.size();
  if (taken_here ? count >= usual : !analysis::has_lost_gpus(count, usual)) return std::nullopt;
  return finding("baseline.gpu_lost", fmt::format("The node has {}, but the baseline has {}.",
                                                  count_text(count, "GPU"), usual));
}

}  // namespace

Findings against_baseline(const Evidence& evidence) {
  const BaselineModel* model =
      evidence.policy.baseline
          ? find_model(*evidence.policy.baseline, analysis::model_of(evidence.gpu))
          : nullptr;
  if (model == nullptr) return {};
  Findings findings;
  if (auto found = other_bits(evidence, *model)) findings.push_back(std::move(*found));
  const double deviations =
      analysis::deviations_for_tests(evidence.result.gpus.size() * model->figures.size());
  for (const Metric* observed : analysis::figures_in(evidence.record)) {
    const analysis::Series series =
        analysis::series_of(evidence.result, evidence.record, *observed);
    const StoredFigure stored = counterpart(*model, series);
    if (stored.figure == nullptr) continue;
    if (stored.difference) {
      findings.push_back(finding("baseline.not_comparable",
                                 "Some measurements cannot be compared with the baseline.",
                                 {series.check + ": " + reason_text(stored.difference)}));
      continue;
    }
    const analysis::Criteria by{
        .noise = analysis::noise_of(
            evidence.policy.noise, series.check, series.metric,
            stored.figure->steadied && detail_of<bool>(evidence.record, steadied_detail)),
        .better = series.better,
        .deviations = deviations};
    const analysis::Estimate estimate =
        estimate_against(*stored.figure, evidence, observed->value, by);
    if (!is_loss(estimate.call) || by.noise.effect < Effect::warn) continue;
    Finding found = loss(evidence, *model, *stored.figure, estimate, by.noise.effect);
    const auto host = by.noise.host_bound
                          ? analysis::host_load_of(evidence.result, evidence.gpu, &evidence.record)
                          : std::nullopt;
    if (host && is_busier(*host, model->host_load.value_or(HostLoad{}))) {
      found =
          finding("link.slow_host",
                  "The host is busier than it was when the baseline was measured.", found.evidence);
    }
    findings.push_back(std::move(found));
  }
  return findings;
}

bool baseline_has(const Baseline& baseline, const Gpu& gpu, const std::string& check) {
  const BaselineModel* model = find_model(baseline, analysis::model_of(gpu));
  return model != nullptr && std::ranges::count(model->figures, check, &BaselineFigure::check) > 0;
}

Findings run_against_baseline(const Result& result, const Baseline& baseline) {
  Strings unused;
  bool measured = false;
  std::optional<Finding> lost;
  for (const Gpu& gpu : result.gpus) {
    const BaselineModel* model = find_model(baseline, analysis::model_of(gpu));
    const Coverage coverage = coverage_of(result, gpu, model != nullptr ? *model : BaselineModel{});
    measured = measured || coverage.measured;
    if (model != nullptr && !lost) lost = lost_gpus(result, baseline, *model);
    if (!coverage.measured || coverage.compared) continue;
    unused.push_back(fmt::format(
        "GPU {}: the baseline {} {}", gpu.index,
        model == nullptr ? "does not include the" : "has no comparable measurement for the",
        model_text(analysis::model_of(gpu))));
  }
  if (!measured) unused.emplace_back("the run has no measurements");
  Findings findings;
  if (lost) findings.push_back(std::move(*lost));
  if (!unused.empty()) {
    findings.push_back(
        finding("baseline.unused", "Nothing could be compared with the baseline.", unused));
  }
  return findings;
}

}  // namespace gpuvet
