#include <fmt/format.h>

#include <cmath>

#include "harness/analysis/acceptance/acceptance.hpp"
#include "harness/analysis/history/history.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/json/encode.hpp"
#include "harness/model/result/result_fields.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/history_text.hpp"
#include "harness/output/report/note_text.hpp"

/// docs/compare.md, history.md, sign-off.md and network.md describe the keys.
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

void write_part(Writer& field, const analysis::Part& part) {
  field("kind", part.kind);
  field("name", part.name, if_any);
  field("model", part.model, if_any);
  field("serial", part.serial, if_any);
  field("uuid", part.uuid, if_any);
  field("pci_bus_id", part.bus_id, if_any);
  field("firmware", part.firmware, if_any);
  field("memory_bytes", part.memory_bytes, if_any);
}

void write_defect(Writer& field, const analysis::Defect& defect) {
  write_note(field, defect.note);
  field("file", defect.source);
  field.object["parts"] = list_of(defect.parts, write_part);
}

void write_summarized_run(Writer& field, const analysis::SummarizedRun& run) {
  field("file", run.digest->source);
  field("sha256", run.summary->sha256);
  field("started", run.digest->started);
  field("level", run.summary->level);
  field("partial", run.digest->narrow);
  field("seconds", run.summary->seconds);
  field("verdict", run.digest->verdict);
}

void write_delivered_node(Writer& field, const analysis::DeliveredNode& node) {
  field("hostname", node.hostname);
  field("decision", node.decision);
  field("verdict", node.verdict);
  field.object["defects"] = list_of(node.defects, write_defect);
  field.object["parts"] =
      node.current == nullptr ? Json::array() : list_of(node.current->parts, write_part);
  field.object["runs"] = list_of(node.runs, write_summarized_run);
}

void write_order_line(Writer& field, const analysis::OrderLine& line) {
  field("key", line.reading.key);
  field("ordered", line.reading.ordered);
  field("found", line.reading.found);
  field("match", line.reading.match);
  field("hostnames", line.hostnames);
}

void write_tested(Writer& field, const analysis::TestedCategory& category) {
  field("category", category.name);
  field("checks", category.checks);
  field("nodes", category.nodes);
  field("least_seconds", category.least_seconds);
  field("most_seconds", category.most_seconds);
}

void write_not_tested(Writer& field, const analysis::NotTested& each) {
  field("checks", each.checks);
  field("reason", each.reason);
  field("hostnames", each.hostnames);
}

void write_waiver_use(Writer& field, const analysis::WaiverUse& use) {
  field.object = json::encode(use.waiver);
  field("applied_on", use.hostnames);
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

std::string as_json(const analysis::Acceptance& acceptance) {
  const analysis::AcceptanceTerms& terms = acceptance.terms;
  Writer field{.object = head_of("accept", acceptance.verdict, acceptance.notes)};
  field("date", terms.date);
  field("level", terms.level);
  field("labels", terms.labels);
  field("policy_file", terms.policy_path, if_any);
  field("policy_sha256", terms.policy_sha256, if_any);
  field.object["nodes"] = list_of(acceptance.nodes, write_delivered_node);
  field.object["order"] = list_of(acceptance.order, write_order_line);
  field.object["tested"] = list_of(acceptance.tested, write_tested);
  field.object["not_tested"] = list_of(acceptance.not_tested, write_not_tested);
  field.object["waivers"] = list_of(acceptance.waivers, write_waiver_use);
  return indented_text(field.object);
}

std::string as_json(const analysis::History& history) {
  Json json = head_of("history", history.verdict, history.notes);
  json["results"] = history.provenance.results;
  json["figures_listed"] = name_of(history.kept);
  // Each node has a track, and both lists are in the order of the names.
  Json& nodes = json["nodes"] = Json::array();
  std::vector<const analysis::Track*> gpus;
  for (const analysis::Track& track : history.tracks) {
    if (track.place.gpu_index >= 0) {
      gpus.push_back(&track);
      continue;
    }
    Writer field;
    write_node(field, history.nodes.at(nodes.size()));
    write_track(field, track);
    nodes.push_back(std::move(field.object));
  }
  return indented_text(json, "gpus", gpus.size(), [&](std::size_t i) {
    Writer field;
    write_track(field, *gpus[i]);
    return std::move(field.object);
  });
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
