#include <fmt/format.h>

#include <set>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/model/result/series.hpp"
#include "harness/output/page/check_grid.hpp"
#include "harness/output/page/drawings.hpp"
#include "harness/output/report/check_summary.hpp"
#include "harness/output/report/gpu_state.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/trials_text.hpp"

namespace gpuvet::page {
namespace {

Cell gpus_cell(const Record& record) {
  return {.text = gpus_text(record)};
}

/// The counts since the driver was loaded.
Cell ecc_cell(const Gpu& gpu, Reading which) {
  const auto after = gpu.health_after.value_or(Health{})[which];
  const auto count = after ? after : gpu.health.value_or(Health{})[which];
  if (!count) return {};
  return {.text = std::to_string(*count), .order = static_cast<double>(*count)};
}

Table gpus_table(const Result& result) {
  Table table{.title = "GPUs",
              .headings = {{"GPU"},
                           {"Per-GPU checks"},
                           {"Model"},
                           {"Bus ID"},
                           {"UUID"},
                           {"Serial"},
                           {"ECC corrected", Content::number},
                           {"Uncorrected", Content::number}}};
  for (const Gpu& gpu : result.gpus) {
    std::optional<Verdict> verdict;
    for (const Record& record : result.checks) {
      if (record.gpus != std::vector{gpu.index}) continue;
      verdict =
          std::max(verdict.value_or(Verdict::pass), verdict_for(record.status, record.required));
    }
    table.rows.push_back({.cells = {{std::to_string(gpu.index)},
                                    verdict ? cell_for(*verdict) : Cell{},
                                    {gpu.name},
                                    {gpu.pci_bus_id},
                                    {gpu.uuid},
                                    {gpu.serial},
                                    ecc_cell(gpu, Reading::ecc_corrected),
                                    ecc_cell(gpu, Reading::ecc_uncorrected)},
                          .quiet = verdict == Verdict::pass});
  }
  return table;
}

Table gpu_states_table(const Result& result) {
  Table table{.title = "Busy or throttled GPUs"};
  for (const char* heading : gpu_state_headings)
    table.headings.push_back({heading, Content::number});
  table.headings.front().content = table.headings.back().content = Content::text;
  for (const Strings& state : gpu_states(result)) {
    Row& row = table.rows.emplace_back(Row{.quiet = state.back().empty()});
    for (const std::string& text : state) row.cells.push_back({text});
    row.cells.back().tone = Status::warn;
  }
  return table;
}

Row figure_row(const Record& record, const Metric& metric) {
  const bool headline = &metric == &record.metrics.front();
  auto [share, picture] = limit_cells(metric, record.status);
  if (!headline && !share.order) share = {};
  return {.cells = {{.text = headline ? record.id : record.id + " " + metric.name},
                    gpus_cell(record),
                    {.text = amount_text(metric.value, metric.unit), .order = metric.value},
                    share,
                    picture,
                    check_status_cell(record),
                    {.text = headline ? note_of(record) : ""}},
          .quiet = is_quiet(record),
          .minor = true};
}

Table figures_table(const Result& result) {
  Table table{.title = "Every figure",
              .headings = {{"Figure"},
                           {"GPU"},
                           {"Value", Content::number},
                           {"Of limit", Content::number},
                           {"", Content::drawing},
                           {"Status"},
                           {"Note"}},
              .folds_minor_rows = true};
  for (const Record& record : result.checks) {
    if (!shows_figures(record)) continue;
    for (const Metric& metric : record.metrics) table.rows.push_back(figure_row(record, metric));
  }
  return table;
}

Table sharing_table(const Result& result) {
  Table table{
      .title = "What the checks saw",
      .headings = {{"Check"}, {"GPU"}, {"When each process ran", Content::drawing}, {"Meaning"}},
      .folds_minor_rows = true};
  std::set<std::string> shown;
  for (const Record& record : result.checks) {
    if (record.description.empty() && record.timeline.empty()) continue;
    table.rows.push_back({.cells = {{.text = record.id},
                                    gpus_cell(record),
                                    {.drawing = timeline(record.timeline)},
                                    {.text = record.description}},
                          .quiet = is_quiet(record),
                          // Of several GPUs, the first stands for those that pass.
                          .minor = is_quiet(record) && !shown.insert(record.id).second});
  }
  return table;
}

Table workload_table(const Result& result) {
  Table table{.title = "Sharing the GPU",
              .remark =
                  "Each bar is the total throughput, with the range of its trials and a tick at "
                  "one client alone."};
  for (const char* heading : setup_headings)
    table.headings.push_back({heading, table.headings.empty() ? Content::text : Content::number});
  table.headings.push_back({"Throughput", Content::drawing});
  for (const Record& record : result.checks) {
    const std::vector<Setup> setups = setups_of(record.trials);
    double most = 0;
    for (const Trial& trial : record.trials) most = std::max(most, trial.throughput);
    for (const Setup& setup : setups) {
      Row& row = table.rows.emplace_back();
      for (const std::string& text : setup_cells(setup))
        row.cells.push_back({.text = text, .order = parse_number(replaced(text, ",", ""))});
      row.cells.push_back({.order = setup.throughput,
                           .drawing = throughput_bar(setup, setups.front().throughput, most)});
    }
  }
  return table;
}

std::vector<double> column_of(const Record& record, const char* name) {
  const auto found = record.series.find(name);
  return found == record.series.end() ? std::vector<double>{} : found->second;
}

Table over_time_table(const Result& result) {
  Table table{.title = "Over time",
              .remark =
                  "Shaded intervals had wrong data, an ECC error, or throttling for heat or by the "
                  "power brake.",
              .headings = {{"Check"},
                           {"GPU"},
                           {"Seconds", Content::number},
                           {"Throughput", Content::drawing},
                           {"SM clock, MHz", Content::drawing},
                           {"Power, W", Content::drawing},
                           {"Temperature, C", Content::drawing}}};
  for (const Record& record : result.checks) {
    const std::vector<double> seconds = column_of(record, "seconds");
    if (seconds.empty()) continue;
    Row row{.cells = {{.text = record.id},
                      gpus_cell(record),
                      {.text = figure_text(seconds.back()), .order = seconds.back()}},
            .quiet = is_quiet(record)};
    const std::vector<bool> troubled = troubled_intervals(record.series);
    for (const char* name : {"rate", "sm_clock_mhz", "power_w", "temperature_c"}) {
      row.cells.push_back({.drawing = chart(column_of(record, name), troubled)});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table paths_table(const Result& result) {
  Table table{.title = "Between GPUs",
              .headings = {{"Check"},
                           {"GPU"},
                           {"Peer"},
                           {"To peer, GB/s", Content::number},
                           {"From peer", Content::number},
                           {"Both ways", Content::number},
                           {"Latency, us", Content::number}},
              .folds_minor_rows = true};
  for (const Record& record : result.checks) {
    for (const PeerPath& path : record.paths) {
      const Gpu* peer = far_end(result, path);
      const std::string name = peer == nullptr ? path.pci_bus_id : std::to_string(peer->index);
      Row row{.cells = {{.text = record.id},
                        gpus_cell(record),
                        {.text = name + (path.direct ? "" : ", no peer access")}},
              .quiet = is_quiet(record),
              .minor = is_quiet(record)};
      for (const char* figure : {"rate", "fetch", "both_ways", "latency"}) {
        const auto found = path.figures.find(figure);
        row.cells.push_back(found == path.figures.end()
                                ? Cell{}
                                : Cell{.text = figure_text(found->second), .order = found->second});
      }
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

}  // namespace

Page page_of(const Result& result) {
  Page page{.title = result.node.hostname,
            .verdict = result.verdict,
            .outcome = outcome_text(result),
            .facts = {heading_lines(result).front()},
            .actions = actions_of(result),
            .tables = {gpu_states_table(result), workload_table(result), gpus_table(result)}};
  std::ranges::move(check_grids(result), std::back_inserter(page.tables));
  for (const auto make : {over_time_table, paths_table, sharing_table, figures_table})
    page.tables.push_back(make(result));
  std::erase_if(page.tables, [](const Table& table) { return table.rows.empty(); });
  return page;
}

}  // namespace gpuvet::page
