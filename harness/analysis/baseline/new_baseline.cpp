#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/analysis/digest/column.hpp"
#include "harness/analysis/digest/likely_causes.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/embedded.hpp"
#include "harness/base/pointers.hpp"

namespace gpuvet::analysis {
namespace {

/// With more GPUs the file would be large, and is meant for a fleet, not for one upgrade.
constexpr std::size_t most_gpus_by_uuid = 64;

double rounded(double value) {
  return std::stod(fmt::format("{:.6g}", value));
}

/// One card's values, without runs that are far from its others.
Numbers steady_runs(const Column& runs, const Series& series, LeftOut& left_out) {
  const Criteria by{.noise = series.noise, .better = series.better};
  const Sample centre{.values = {reference_of(runs.sample, by).centre}};
  Numbers kept;
  for (std::size_t i = 0; i < runs.sources.size(); ++i) {
    const double value = runs.sample.values[i];
    const Estimate alone = between_runs(centre, {.values = {value}}, by);
    if (alone.call == Call::same || alone.call == Call::undecided) {
      kept.push_back(rounded(value));
    } else {
      left_out.emplace_back(
          Outlier{.where = runs.sources[i].run->source, .series = &series, .change = alone.change});
    }
  }
  return kept;
}

struct CardValues {
  const Card* card = nullptr;
  Numbers values;
  double limit = 0;
  double cpu_reference = 0;
  bool steadied = false;
};

Sample sample_of(const std::vector<CardValues>& cards) {
  Sample sample;
  std::set<std::string_view> nodes;
  for (const CardValues& each : cards) {
    sample.values.push_back(mid_mean(each.values));
    nodes.insert(each.card->place.hostname);
  }
  sample.independent = nodes.size();
  return sample;
}

BaselineFigure figure_of(const Series& series, std::vector<CardValues> cards, LeftOut& left_out) {
  const bool by_uuid = cards.size() <= most_gpus_by_uuid;
  const Reference reference =
      reference_of(sample_of(cards), {.noise = series.noise, .better = series.better});
  std::erase_if(cards, [&](const CardValues& each) {
    const double change = log_of(mid_mean(each.values)) - log_of(reference.centre);
    if (std::abs(change) <= reference.allowance) return false;
    left_out.emplace_back(Outlier{.where = each.card->place, .series = &series, .change = change});
    return true;
  });
  const Sample kept = sample_of(cards);
  BaselineFigure figure{
      .check = series.check,
      .metric = series.metric,
      .version = series.version,
      .parameters = series.parameters,
      .unit = series.unit,
      .value = rounded(mid_mean(kept.values)),
      .deviation_percent = cards.size() < 8 ? 0 : rounded(percent_of(reference.deviation)),
      .gpus = static_cast<int>(cards.size()),
      .nodes = static_cast<int>(kept.independent)};
  Numbers references;
  for (const CardValues& each : cards)
    references.push_back(cpu_reference_unit_ns * each.cpu_reference);
  if (std::ranges::count(references, 0) == 0)
    figure.cpu_reference_ns = rounded(mid_mean(references));
  figure.steadied = std::ranges::all_of(cards, &CardValues::steadied);
  if (cards.front().limit > 0) figure.limit = rounded(cards.front().limit);
  for (CardValues& each : cards) {
    if (by_uuid && !each.card->place.gpu.empty()) {
      figure.runs[each.card->place.gpu] = std::move(each.values);
    }
  }
  return figure;
}

void add_stack(BaselineModel& stored, const CardRuns& newest) {
  std::map<std::string, std::map<std::string, int>> counts;
  for (const CardRun& seen : newest) {
    for (const Card* card : {seen.card, &seen.run->cards.front()}) {
      for (const Setting& setting : card->settings) ++counts[*setting.name][*setting.value];
    }
  }
  if (const HostLoad host = usual_host_load(newest); host.spread_percent > 0)
    stored.host_load = host;
  stored.gpus_per_node = static_cast<int>(usual_gpu_count(newest));
  for (const auto& [name, values] : counts) {
    stored.settings[name] =
        std::ranges::max_element(values, {}, [](const auto& entry) { return entry.second; })->first;
  }
}

BaselineModel model_from(const Model& model, const Histories& histories, LeftOut& left_out) {
  BaselineModel stored{.name = model.name,
                       .pci_device_id = model.pci_device_id,
                       .sm_count = model.sm_count,
                       .memory_bytes = model.memory_bytes,
                       .mig = model.mig};
  std::map<const Series*, std::vector<CardValues>, InOrder> figures;
  CardRuns newest;
  for (const CardRuns* history : histories) {
    newest.push_back(history->back());
    for (const auto& [series, runs] : columns_by_run(*history)) {
      if (series->under_mps || series->noise.effect < Effect::warn) continue;
      // A slow host's figures would lower the mark for all.
      const auto was_slow = [](const CardRun& seen) {
        return seen.card->host && seen.card->host->slow;
      };
      if (series->noise.host_bound && std::ranges::all_of(runs.sources, was_slow)) continue;
      figures[series].push_back(
          {.card = history->back().card,
           .values = steady_runs(runs, *series, left_out),
           .limit = runs.shares.empty() ? 0 : runs.sample.values.back() / runs.shares.back(),
           .cpu_reference = runs.sample.cpu_reference,
           .steadied = runs.sample.steadied});
    }
  }
  add_stack(stored, newest);
  for (const auto& [check, holder] : commonest_bits(newest))
    stored.digests[check] = *holder.bits->digests;
  for (auto& [series, cards] : figures) {
    stored.figures.push_back(figure_of(*series, std::move(cards), left_out));
  }
  return stored;
}

/// A figure that was excused must not become the mark for others.
bool has_waived_figure(const Digest& run) {
  return std::ranges::any_of(run.waived, [&](const Fault& fault) {
    return std::ranges::any_of(run.cards, [&](const Card& card) {
      return std::ranges::any_of(
          card.figures, [&](const Figure& each) { return each.series->check == fault.check; });
    });
  });
}

}  // namespace

Baseline new_baseline(const Corpus& corpus, LeftOut& left_out) {
  refuse_injected(corpus);
  left_out.assign(corpus.unread.begin(), corpus.unread.end());
  std::vector<Digest> good;
  for (const Digest& run : corpus.runs) {
    const bool is_waived = has_waived_figure(run);
    if (run.command == "run" && run.verdict <= Verdict::warn && !is_waived) {
      good.push_back(run);
    } else {
      left_out.emplace_back(UnfitRun{.source = run.source,
                                     .command = run.command,
                                     .verdict = run.verdict,
                                     .has_waived_figure = is_waived});
    }
  }

  Baseline baseline;
  const std::vector<CardRuns> histories = histories_of(good);
  for (const Histories& group : by_model(pointers_to(histories))) {
    BaselineModel model = model_from(*model_of(group), group, left_out);
    if (!model.figures.empty() || !model.digests.empty())
      baseline.models.push_back(std::move(model));
  }
  if (baseline.models.empty()) return baseline;
  const Provenance from = provenance_of(good);
  baseline.origin = {.created = timestamp(std::time(nullptr)),
                     .tool_version = std::string(embedded::version),
                     .results = static_cast<int>(from.results),
                     .nodes = static_cast<int>(from.hostnames.size()),
                     .hostnames = from.hostnames,
                     .first_started = from.first_started,
                     .last_started = from.last_started};
  return baseline;
}

}  // namespace gpuvet::analysis
