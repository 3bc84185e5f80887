#include <fmt/format.h>

#include <cmath>

#include "harness/analysis/history/history.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/json/encode.hpp"
#include "harness/model/result/result_fields.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/history_text.hpp"
#include "harness/output/report/note_text.hpp"

/// docs/compare.md, docs/history.md and docs/network.md describe the keys.
namespace gpuvet::exports {
namespace {

using analysis::Call;
using analysis::percent_of;
using json::Writer;

constexpr const char* report_version = "1.0";

template <class T>
Json list_of(const std::vector<T>& values, void (*write)(Writer&, const T&)) {
  Json list = Json::array();
  for (const T& value : values) {
    Writer field;
    write(field, value);
    list.push_back(std::move(field.object));
  }
  return list;
}

void write_place(Writer& field, const analysis::Place& place) {
  field("hostname", place.hostname);
  if (place.gpu_index < 0) return;
  field("gpu", place.gpu.empty() ? std::to_string(place.gpu_index) : place.gpu);
  field("gpu_index", place.gpu_index);
}

void write_note(Writer& field, const analysis::Note& note) {
  field.object = json::encode(finding_of(note));
  write_place(field, note.place);
  field("check", note.check, if_any);
  field("metric", note.metric, if_any);
}

void write_series(Writer& field, const analysis::Series& series) {
  field("check", series.check);
  field("metric", series.metric);
  field("unit", series.unit);
  field("better", series.better);
}

Json json_of(const analysis::Provenance& from) {
  Writer field;
  field("name", from.name, if_any);
  field("results", from.results);
  field("hostnames", from.hostnames);
  field("first_started", from.first_started);
  field("last_started", from.last_started);
  return std::move(field.object);
}

void write_side(Writer& field, const std::string& side, double value,
                const analysis::ValueRange& range) {
  if (range.count == 0) return;
  field(side.c_str(), value);
  field((side + "_count").c_str(), range.count);
  if (range.count > 1) field((side + "_p10_p90").c_str(), std::vector{range.low, range.high});
  field((side + "_percent_of_limit").c_str(), 100 * range.share, if_any);
}

void write_change(Writer& field, const analysis::Change& change) {
  const analysis::Estimate& estimate = change.estimate;
  write_series(field, *change.series);
  field("call", estimate.call);
  field("reason", reason_text(change.reason), if_any);
  write_side(field, "before", estimate.before, change.before);
  write_side(field, "after", estimate.after, change.after);
  if (estimate.call == Call::not_comparable) return;
  field("ratio", std::exp(estimate.change));
  if (estimate.call == Call::side_by_side && estimate.margin == 0) return;
  field("change_percent", percent_of(estimate.change));
  field("interval_percent", std::vector{percent_of(estimate.change - estimate.margin),
                                        percent_of(estimate.change + estimate.margin)});
  field("gap_percent", percent_of(estimate.least_difference));
}

void write_pairing(Writer& field, const analysis::Pairing& pairing) {
  field("basis", pairing.basis);
  write_place(field, pairing.place);
  field("before_model", pairing.before_model->name);
  field("after_model", pairing.after_model->name);
  field("before_gpus", pairing.before_cards);
  field("after_gpus", pairing.after_cards);
  field.object["changes"] = list_of(pairing.changes, write_change);
}

void write_stack_change(Writer& field, const analysis::StackChange& change) {
  field("setting", change.setting);
  field("before", values_text(change, change.before));
  field("after", values_text(change, change.after));
  field("places", places_text(change.places));
}

void write_distribution(Writer& field, const analysis::Distribution& figure) {
  write_series(field, *figure.series);
  field("version", figure.series->version);
  field("parameters", figure.series->parameters);
  field("gpus", figure.cards);
  field("nodes", figure.nodes);
  field("typical", figure.reference.centre);
  field("percent_of_limit", 100 * figure.share, if_any);
  field("deviation_percent", percent_of(figure.reference.deviation));
  field("lowest", figure.lowest);
  field("highest", figure.highest);
  field("bar", figure.threshold);
  field("slow_gpus", figure.slow_cards);
}

void write_group(Writer& field, const analysis::ModelGroup& group) {
  field("model", model_text(*group.model));
  field("gpus", group.cards);
  field.object["figures"] = list_of(group.figures, write_distribution);
}

void write_drift(Writer& field, const analysis::Drift& drift) {
  field("setting", drift.setting);
  field("value", drift.value);
  field("usual", drift.usual);
  field("model", drift.model);
  field("hostnames", drift.hostnames);
  field("of_nodes", drift.nodes);
}

void write_node(Writer& field, const analysis::FleetNode& node) {
  field("hostname", node.run->hostname);
  field("verdict", node.verdict);
  field("gpus", gpu_count(*node.run));
  field("started", node.run->started);
  field("file", node.run->source);
}

void write_points(Writer& field, const std::vector<analysis::TimePoint>& points) {
  if (points.empty()) return;
  Json times = Json::array();
  Json values = Json::array();
  for (const auto& [time, value] : points) {
    times.push_back(time);
    // Figures are kept in single precision, and further digits would be invented.
    values.push_back(value == std::floor(value)
                         ? value
                         : parse_number(fmt::format("{:.7g}", value)).value_or(value));
  }
  field.object["times"] = std::move(times);
  field.object["values"] = std::move(values);
}

void write_trend(Writer& field, const analysis::Trend& trend) {
  write_series(field, *trend.series);
  field("version", trend.series->version);
  field("parameters", trend.series->parameters);
  field("level", analysis::level_text(trend.depth));
  field("trend", trend.course);
  field("runs", trend.runs);
  field("before", trend.before);
  field("after", trend.after);
  if (trend.before > 0) field("change_percent", 100 * ((trend.after / trend.before) - 1));
  if (trend.since) field("since", timestamp(*trend.since));
  write_points(field, trend.points);
}

void write_mark(Writer& field, const analysis::StackMark& mark) {
  field("started", timestamp(mark.time));
  field("setting", mark.setting);
  field("before", mark.before);
  field("after", mark.after);
}

void write_track(Writer& field, const analysis::Track& track) {
  write_place(field, track.place);
  if (track.place.gpu_index >= 0) {
    field("model", model_text(*track.model));
    field("pci_bus_id", track.bus_id);
    field("verdict", track.verdict);
    field("in_service", track.in_service);
    field("hostnames", track.hostnames);
  }
  field("runs", track.runs);
  field("first_started", timestamp(track.first_seen));
  field("last_started", timestamp(track.last_seen));
  field.object["changes"] = list_of(track.marks, write_mark);
  field.object["figures"] = list_of(track.figures, write_trend);
  Json counters = Json::object();
  for (const analysis::CounterTrend& each : track.counters) {
    Writer counter;
    counter("value", each.newest);
    counter("increase", each.increase);
    write_points(counter, each.points);
    counters[name_of(each.counter)] = std::move(counter.object);
  }
  field.object["counters"] = std::move(counters);
}

void write_cluster_node(Writer& field, const analysis::ClusterNode& node) {
  field("hostname", node.hostname);
  field("verdict", node.verdict);
  field("gpus", node.gpus);
  field("file", node.file, if_any);
  field("measured_again", node.measured_again, if_any);
  field("rails", node.rails);
}

Json head_of(const char* kind, Verdict verdict, const analysis::Notes& notes) {
  Writer field;
  field("report", std::string(kind));
  field("report_version", std::string(report_version));
  field("verdict", verdict);
  field.object["findings"] = list_of(notes, write_note);
  return std::move(field.object);
}

}  // namespace

std::string as_json(const analysis::Comparison& comparison) {
  Json json = head_of("compare", comparison.verdict, comparison.notes);
  json["before"] = json_of(comparison.before);
  json["after"] = json_of(comparison.after);
  json["stack_changes"] = list_of(comparison.stack, write_stack_change);
  json["pairings"] = list_of(comparison.pairings, write_pairing);
  return indented_text(json);
}

std::string as_json(const analysis::Fleet& fleet) {
  Json json = head_of("fleet", fleet.verdict, fleet.notes);
  json["results"] = fleet.provenance.results;
  json["drift"] = list_of(fleet.drifts, write_drift);
  json["groups"] = list_of(fleet.groups, write_group);
  json["nodes"] = list_of(fleet.nodes, write_node);
  return indented_text(json);
}

std::string as_json(const analysis::History& history) {
  Json json = head_of("history", history.verdict, history.notes);
  json["results"] = history.provenance.results;
  json["figures_listed"] = name_of(history.kept);
  // Each node has a track, and both lists are in the order of the names.
  Json nodes = Json::array();
  Json gpus = Json::array();
  for (const analysis::Track& track : history.tracks) {
    const bool is_node = track.place.gpu_index < 0;
    Writer field;
    if (is_node) write_node(field, history.nodes.at(nodes.size()));
    write_track(field, track);
    (is_node ? nodes : gpus).push_back(std::move(field.object));
  }
  json["nodes"] = std::move(nodes);
  json["gpus"] = std::move(gpus);
  return indented_text(json);
}

std::string as_json(const analysis::Cluster& cluster) {
  Writer field{.object = head_of("cluster", cluster.verdict, cluster.notes)};
  field("started", cluster.started);
  field("via", cluster.engine);
  field("seconds", cluster.seconds);
  field("rounds", cluster.rounds);
  field("rounds_seconds", cluster.rounds_seconds);
  field.object["nodes"] = list_of(cluster.nodes, write_cluster_node);
  Json& collectives = field.object["collectives"] = Json::array();
  for (const analysis::GroupRun& run : cluster.collectives) {
    Strings hostnames;
    for (const std::size_t node : run.nodes) hostnames.push_back(cluster.nodes.at(node).hostname);
    collectives.push_back({{"hostnames", hostnames},
                           {"outcome", outcome_of(run)},
                           {"gb_s", json::encode(run.figures)}});
  }
  return indented_text(field.object);
}

}  // namespace gpuvet::exports
