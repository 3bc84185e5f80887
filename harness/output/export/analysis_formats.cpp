#include <fmt/format.h>

#include <cmath>

#include "harness/analysis/acceptance/acceptance.hpp"
#include "harness/analysis/history/history.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/output/export/counter_metrics.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/actions.hpp"
#include "harness/output/report/history_text.hpp"
#include "harness/output/report/note_text.hpp"

namespace gpuvet::exports {
namespace {

using analysis::Call;
using analysis::Change;
using analysis::Note;
using analysis::Pairing;
using analysis::percent_of;

std::string index_text(const analysis::Place& place) {
  return place.gpu_index < 0 ? "" : std::to_string(place.gpu_index);
}

void add_findings(Gauges& gauges, const std::string& name, const analysis::Notes& notes) {
  for (const Note& note : notes) {
    const Gauges::Labels labels{{"hostname", note.place.hostname},
                                {"gpu", index_text(note.place)},
                                {"uuid", note.place.gpu},
                                {"check", note.check},
                                {"code", note.code}};
    if (note.waived) gauges.add(name + "_waived", "1 for a finding that is waived.", labels, 1);
    if (note.effect < Effect::warn) continue;
    gauges.add(name, "A finding: 1 warns, 2 is incomplete, 3 fails.", labels,
               static_cast<int>(verdict_for(note.effect)));
  }
}

std::string summary_of(const Finding& found) {
  return found.summary + (found.waived ? " Waived " + waived_text(found) : "");
}

void add_note(TestCase& test, const Note& note) {
  const Finding found = finding_of(note);
  if (test.message.empty()) test.message = found.summary;
  test.effect = std::max(test.effect, note.effect);
  test.text += finding_lines(found);
}

/// One for the whole, and then one for each node.
std::vector<TestCase> cases_by_node(const char* whole, const Strings& hostnames,
                                    const analysis::Notes& notes) {
  std::map<std::string, TestCase> nodes;
  for (const std::string& name : hostnames) nodes[name] = {.suite = "nodes", .name = name};
  std::vector<TestCase> cases{{.suite = whole, .name = "as a whole"}};
  for (const Note& note : notes) {
    const auto node = nodes.find(note.place.hostname);
    TestCase& test = node == nodes.end() ? cases.front() : node->second;
    if (note.place.gpu_index >= 0) test.text += place_text(note.place) + ": ";
    add_note(test, note);
  }
  for (auto& [name, test] : nodes) cases.push_back(std::move(test));
  return cases;
}

std::string subject_of(const Pairing& pairing) {
  return pairing.place.hostname.empty() ? "all" : place_text(pairing.place);
}

double if_measured(double value, const analysis::ValueRange& range) {
  return range.count > 0 ? value : NAN;
}

std::string junit_by_node(const char* command, const auto& subject) {
  Strings hostnames;
  for (const analysis::FleetNode& node : subject.nodes) hostnames.push_back(node.run->hostname);
  return junit(std::string("gpuvet ") + command, cases_by_node(command, hostnames, subject.notes));
}

/// For nodes whose verdict may be worse than their own findings.
std::string junit_by_verdict(const char* command, const auto& subject,
                             const std::string& otherwise) {
  Strings hostnames;
  for (const auto& node : subject.nodes) hostnames.push_back(node.hostname);
  std::vector<TestCase> cases = cases_by_node(command, hostnames, subject.notes);
  for (const auto& node : subject.nodes) {
    TestCase& test =
        *std::ranges::find(cases.begin() + 1, cases.end(), node.hostname, &TestCase::name);
    if (verdict_for(test.effect) >= node.verdict) continue;
    test.effect = effect_for(node.verdict);
    test.message = otherwise + " The cause is under \"as a whole\".";
  }
  return junit(std::string("gpuvet ") + command, cases);
}

std::string csv_by_finding(const auto& subject) {
  Csv csv("hostname,gpu,uuid,effect,code,check,metric,summary,evidence,verdict");
  for (const Note& note : subject.notes) {
    const Finding found = finding_of(note);
    csv.add({note.place.hostname, index_text(note.place), note.place.gpu, name_of(note.effect),
             note.code, note.check, note.metric, summary_of(found), join(found.evidence, " | "),
             name_of(subject.verdict)});
  }
  for (const analysis::FleetNode& node : subject.nodes) {
    if (node.verdict == Verdict::pass)
      csv.add({node.run->hostname, "", "", "pass", "", "", "", "", "", name_of(subject.verdict)});
  }
  return csv.text();
}

void add_track(Gauges& gauges, const analysis::Track& track) {
  const Gauges::Labels labels{{"hostname", track.place.hostname},
                              {"gpu", index_text(track.place)},
                              {"uuid", track.place.gpu}};
  gauges.add("history_last_run_timestamp_seconds", "When its newest run began.", labels,
             static_cast<double>(track.last_seen));
  for (const analysis::CounterTrend& counter : track.counters) {
    add_counter(gauges, "history_", labels, counter.counter, counter.newest);
    Gauges::Labels named = labels;
    named.emplace_back("counter", name_of(counter.counter));
    gauges.add("history_errors_increase",
               "A counter's increase since the first run, across resets.", named,
               static_cast<double>(counter.increase));
  }
  for (const analysis::Trend& trend : track.figures) {
    if (trend.course > analysis::Course::steady) continue;
    const analysis::Series& series = *trend.series;
    Gauges::Labels named = labels;
    named.insert(named.end(), {{"check", series.check},
                               {"metric", series.metric},
                               {"level", analysis::level_text(trend.depth)},
                               {"method", fmt::format("v{} {}", series.version, series.parameters)},
                               {"trend", name_of(trend.course)}});
    gauges.add("history_ratio", "A figure in the later runs, over the same in the earlier ones.",
               named, trend.after / trend.before);
  }
}

}  // namespace

std::string as_junit(const analysis::Comparison& comparison) {
  std::map<std::pair<std::string, std::string>, TestCase> by_name;
  for (const Note& note : comparison.notes) {
    const std::string name = note.check.empty() ? note.code : note.check + " " + note.metric;
    add_note(by_name[{note.place.hostname.empty() ? "all" : place_text(note.place), trim(name)}],
             note);
  }
  for (const Pairing& pairing : comparison.pairings) {
    for (const Change& change : pairing.changes) {
      TestCase& test =
          by_name[{subject_of(pairing), change.series->check + " " + change.series->metric}];
      const Call call = change.estimate.call;
      const bool judged = call != Call::not_comparable && call != Call::side_by_side;
      if (!judged && test.effect <= Effect::warn) test.effect = Effect::not_applicable;
      if (test.message.empty())
        test.message = trim(name_of(call) + " " + reason_text(change.reason));
      if (!judged) continue;
      test.text +=
          fmt::format("{}: {} ({})\n", name_of(call), analysis::change_text(change.estimate.change),
                      interval_text(change.estimate));
    }
  }
  std::vector<TestCase> cases;
  for (auto& [name, test] : by_name) {
    std::tie(test.suite, test.name) = name;
    cases.push_back(std::move(test));
  }
  return junit("gpuvet compare", cases);
}

std::string as_junit(const analysis::Fleet& fleet) {
  return junit_by_node("fleet", fleet);
}

std::string as_junit(const analysis::History& history) {
  return junit_by_node("history", history);
}

std::string as_junit(const analysis::Cluster& cluster) {
  return junit_by_verdict("cluster", cluster, "Its checks between nodes have not passed.");
}

std::string as_junit(const analysis::Acceptance& acceptance) {
  return junit_by_verdict("accept", acceptance, "It is not accepted.");
}

std::string as_prometheus(const analysis::Comparison& comparison) {
  Gauges gauges;
  gauges.add_verdict("compare_verdict", "1 for the comparison's verdict.", {}, comparison.verdict);
  add_findings(gauges, "compare_finding", comparison.notes);
  for (const Pairing& pairing : comparison.pairings) {
    for (const Change& change : pairing.changes) {
      if (change.estimate.call == Call::not_comparable) continue;
      gauges.add("compare_ratio", "A figure after, over the same before.",
                 {{"hostname", pairing.place.hostname},
                  {"gpu", index_text(pairing.place)},
                  {"uuid", pairing.place.gpu},
                  {"model", pairing.after_model->name},
                  {"basis", name_of(pairing.basis)},
                  {"check", change.series->check},
                  {"metric", change.series->metric},
                  {"call", name_of(change.estimate.call)}},
                 std::exp(change.estimate.change));
    }
  }
  return gauges.text();
}

std::string as_prometheus(const analysis::Fleet& fleet) {
  Gauges gauges;
  gauges.add_verdict("fleet_verdict", "1 for the fleet's verdict.", {}, fleet.verdict);
  add_findings(gauges, "fleet_finding", fleet.notes);
  for (const analysis::FleetNode& node : fleet.nodes) {
    gauges.add("fleet_node_status", "0 passes, 1 warns, 2 is incomplete, 3 fails.",
               {{"hostname", node.run->hostname}}, static_cast<int>(node.verdict));
  }
  for (const analysis::ModelGroup& group : fleet.groups) {
    for (const analysis::Distribution& figure : group.figures) {
      const analysis::Series& series = *figure.series;
      const Gauges::Labels labels{
          {"model", model_text(*group.model)},
          {"check", series.check},
          {"metric", series.metric},
          {"method", fmt::format("v{} {}", series.version, series.parameters)},
          {"unit", series.unit}};
      gauges.add("fleet_typical", "The typical value of a figure among the GPUs of a model.",
                 labels, figure.reference.centre);
      gauges.add("fleet_slow_gpus",
                 "The number of GPUs that are worse than the figure's threshold.", labels,
                 static_cast<double>(figure.slow_cards));
    }
  }
  return gauges.text();
}

std::string as_prometheus(const analysis::Acceptance& acceptance) {
  Gauges gauges;
  gauges.add_verdict("accept_verdict", "1 for the delivery's verdict.", {}, acceptance.verdict);
  add_findings(gauges, "accept_finding", acceptance.notes);
  for (const analysis::DeliveredNode& node : acceptance.nodes) {
    for (const char* decision : names(node.decision)) {
      gauges.add("accept_node_decision", "1 for the decision on a node.",
                 {{"hostname", node.hostname}, {"decision", decision}},
                 name_of(node.decision) == decision ? 1 : 0);
    }
  }
  return gauges.text();
}

std::string as_prometheus(const analysis::History& history) {
  Gauges gauges;
  gauges.add_verdict("history_verdict", "1 for the history's verdict.", {}, history.verdict);
  add_findings(gauges, "history_finding", history.notes);
  for (const analysis::FleetNode& node : history.nodes) {
    gauges.add("history_node_status", "0 passes, 1 warns, 2 is incomplete, 3 fails.",
               {{"hostname", node.run->hostname}}, static_cast<int>(node.verdict));
  }
  for (const analysis::Track& track : history.tracks) {
    if (track.in_service) add_track(gauges, track);
  }
  return gauges.text();
}

std::string as_prometheus(const analysis::Cluster& cluster) {
  Gauges gauges;
  gauges.add_verdict("cluster_verdict", "1 for the cluster's verdict.", {}, cluster.verdict);
  add_findings(gauges, "cluster_finding", cluster.notes);
  for (const analysis::ClusterNode& node : cluster.nodes) {
    gauges.add("cluster_node_status", "0 passes, 1 warns, 2 is incomplete, 3 fails.",
               {{"hostname", node.hostname}}, static_cast<int>(node.verdict));
    for (const RailOutcome& rail : node.rails) {
      for (const auto& [direction, gb_s] :
           {std::pair("send", rail.send_gb_s), std::pair("receive", rail.receive_gb_s)}) {
        gauges.add("cluster_port_bytes_per_second", "A port's rate with its best partner.",
                   {{"hostname", node.hostname},
                    {"rail", std::to_string(rail.rail)},
                    {"port", rail.port},
                    {"direction", direction},
                    {"cause", name_of(rail.cause)}},
                   1e9 * gb_s);
      }
    }
  }
  return gauges.text();
}

std::string as_csv(const analysis::Comparison& comparison) {
  Csv csv(
      "hostname,gpu,uuid,model,basis,check,metric,unit,before,after,change_percent,low_percent,"
      "high_percent,call,note,verdict");
  for (const Pairing& pairing : comparison.pairings) {
    for (const Change& change : pairing.changes) {
      const analysis::Estimate& estimate = change.estimate;
      const double moved = estimate.call == Call::not_comparable ? NAN : estimate.change;
      const double margin = estimate.call == Call::side_by_side ? NAN : estimate.margin;
      csv.add({pairing.place.hostname, index_text(pairing.place), pairing.place.gpu,
               pairing.after_model->name, name_of(pairing.basis), change.series->check,
               change.series->metric, change.series->unit,
               if_measured(estimate.before, change.before),
               if_measured(estimate.after, change.after), percent_of(moved),
               percent_of(moved - margin), percent_of(moved + margin), name_of(estimate.call),
               reason_text(change.reason), name_of(comparison.verdict)});
    }
  }
  // A lost GPU has no figure, and must not be missed for it.
  for (const Note& note : comparison.notes) {
    csv.add({note.place.hostname, index_text(note.place), note.place.gpu, "", "finding", note.check,
             note.metric, "", NAN, NAN, NAN, NAN, NAN, name_of(note.effect),
             note.code + ": " + summary_of(finding_of(note)), name_of(comparison.verdict)});
  }
  return csv.text();
}

std::string as_csv(const analysis::Fleet& fleet) {
  return csv_by_finding(fleet);
}

std::string as_csv(const analysis::Acceptance& acceptance) {
  Csv csv("hostname,decision,kind,name,model,serial,uuid,pci_bus_id,firmware,memory_bytes,verdict");
  const std::vector<analysis::Part> unknown_node(1);
  for (const analysis::DeliveredNode& node : acceptance.nodes) {
    for (const analysis::Part& part :
         node.current == nullptr ? unknown_node : node.current->parts) {
      csv.add({node.hostname, name_of(node.decision), name_of(part.kind), part.name, part.model,
               part.serial, part.uuid, part.bus_id, part.firmware,
               part.memory_bytes == 0 ? "" : std::to_string(part.memory_bytes),
               name_of(acceptance.verdict)});
    }
  }
  return csv.text();
}

std::string as_csv(const analysis::History& history) {
  return csv_by_finding(history);
}

std::string as_csv(const analysis::Cluster& cluster) {
  Csv csv(
      "hostname,node_verdict,rail,port,cause,direction,send_gb_s,receive_gb_s,latency_us,code,"
      "summary,verdict");
  const std::string verdict = name_of(cluster.verdict);
  std::map<std::string, std::string> verdicts;
  for (const analysis::ClusterNode& node : cluster.nodes) {
    const std::string& own = verdicts[node.hostname] = name_of(node.verdict);
    if (node.rails.empty())
      csv.add({node.hostname, own, "", "", "", "", "", "", "", "", "", verdict});
    for (const RailOutcome& rail : node.rails) {
      csv.add({node.hostname, own, std::to_string(rail.rail), rail.port, name_of(rail.cause),
               name_of(rail.direction), rail.send_gb_s, rail.receive_gb_s, rail.latency_us, "", "",
               verdict});
    }
  }
  for (const Note& note : cluster.notes) {
    const Finding found = finding_of(note);
    csv.add({note.place.hostname, verdicts[note.place.hostname], "", found.port, "",
             found.direction, "", "", "", note.code, summary_of(found), verdict});
  }
  return csv.text();
}

}  // namespace gpuvet::exports
