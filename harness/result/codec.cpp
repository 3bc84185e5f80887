#include "harness/result/codec.hpp"

#include "harness/result/facts_fields.hpp"
#include "harness/result/message_fields.hpp"
#include "harness/util/json_fields.hpp"

namespace gpuvet {

// NOLINTBEGIN(misc-use-anonymous-namespace): lookup by argument would not find them there.
static void fields(auto& field, Finding& value) {
  field("code", value.code);
  field("severity", value.severity);
  field("effect", value.effect);
  field("summary", value.summary);
  field("evidence", value.evidence);
  field("fix", value.fix);
  field("action", value.action, if_any);
  field("caused_by", value.caused_by, if_any);
}

static void fields(auto& field, FindingKind& value) {
  field("code", value.code);
  field("effect", value.effect);
  field("meaning", value.meaning);
  field("fix", value.fix);
  field("action", value.action, if_any);
}

static void fields(auto& field, Spread& value) {
  field("min", value.min);
  field("median", value.median);
  field("max", value.max);
}

static void fields(auto& field, Process& value) {
  field("pid", value.pid);
  field("name", value.name);
  field("memory_bytes", value.memory_bytes);
}

static void fields(auto& field, Conditions& value) {
  field("samples", value.samples);
  field("sm_clock_mhz", value.sm_clock_mhz);
  field("memory_clock_mhz", value.memory_clock_mhz);
  field("temperature_c", value.temperature_c);
  field("power_w", value.power_w);
  field("clock_events", value.clock_events);
  field("links", value.links);
  field("other_processes", value.other_processes);
  field("time_lost_percent", value.time_lost_percent);
  field("mps_client", value.mps_client);
  field("numa_error", value.numa_error, if_any);
}

static void fields(auto& field, Metric& value) {
  field("name", value.name);
  field("unit", value.unit);
  field("better", value.better);
  field("value", value.value);
  field("samples", value.samples);
  field("counts", value.counts, if_any);
  field("peak", value.peak);
  field("peak_basis", value.peak_basis, if_any);
  field("floor", value.floor);
  field("judged", value.judged);
}

static void fields(auto& field, WrongValue& value) {
  field("place", value.place);
  field("expected", value.expected);
  field("found", value.found);
  field("bits", value.bits, if_any);
}

static void fields(auto& field, Verification& value) {
  field("bytes", value.bytes);
  field("wrong", value.wrong);
  field("failing_bits", value.failing_bits, if_any);
  field("examples", value.examples, if_any);
}

static void fields(auto& field, TimelineLane& value) {
  field("name", value.name);
  field("edges_us", value.edges_us);
}

static void fields(auto& field, Record& value) {
  field("id", value.id);
  field("version", value.version);
  field("gpus", value.gpus);
  field("seconds", value.seconds);
  field("parameters", value.parameters);
  field("status", value.status);
  field("required", value.required);
  field("note", value.note, if_any);
  field("description", value.description, if_any);
  field("metrics", value.metrics);
  field("findings", value.findings);
  field("stop", value.stop);
  field("verification", value.verification);
  field("details", value.details, if_any);
  field("conditions", value.conditions);
  field("timeline", value.timeline, if_any);
}

static void fields(auto& field, GpuClass& value) {
  field("memory", value.memory);
  field("model", value.model);
  field("compute_capabilities", value.compute_capabilities, if_any);
  field("min_rated_watts", value.min_rated_watts);
  field("max_rated_watts", value.max_rated_watts);
  field("slot", value.slot);
}

static void fields(auto& field, Tolerance& value) {
  field("check", value.check);
  field("metric", value.metric);
  field("when", value.when);
  field("fail_below_percent", value.fail_below_percent);
  field("warn_below_percent", value.warn_below_percent);
  field("min", value.min);
  field("max", value.max);
  field("source", value.source, if_any);
}

static void fields(auto& field, DriverRange& value) {
  field("min", value.min);
  field("max", value.max);
}

static void fields(auto& field, LinkExpectation& value) {
  field("generation", value.generation);
  field("width", value.width);
}

static void fields(auto& field, Policy& value) {
  field("policy_version", value.policy_version);
  field("gpu_count", value.gpu_count);
  field("gpu_model", value.gpu_model);
  field("driver", value.driver);
  field("link", value.link);
  field("ecc", value.ecc);
  field("compute_mode", value.compute_mode);
  field("required_checks", value.required_checks, if_any);
  field("tolerances", value.tolerances, if_any);
}

static void fields(auto& field, Run& value) {
  field("id", value.id);
  field("started", value.started);
  field("seconds", value.seconds);
  field("level", value.level);
  field("command", value.command, if_any);
  field("source", value.source, if_any);
  field("labels", value.labels);
  field("only", value.only, if_any);
  field("skip", value.skip, if_any);
  field("gpu", value.gpu, if_any);
  field("expected_gpus", value.expected_gpus);
}

static void fields(auto& field, Result& value) {
  field("schema_version", value.schema_version);
  field("tool", value.tool);
  field("run", value.run);
  field("node", value.node);
  field("gpus", value.gpus);
  field("checks", value.checks);
  field("findings", value.findings);
  field("policy", value.policy);
  field("verdict", value.verdict);
}

// NOLINTEND(misc-use-anonymous-namespace)

template <class T>
std::string to_json_line(const T& value) {
  return compact_text(json_fields::encode(value)) + '\n';
}

template <class T>
std::string to_json_document(const T& value) {
  return indented_text(json_fields::encode(value));
}

template <class T>
T from_json_text(std::string_view text, const std::string& source) {
  return json_fields::decoded<T>(parse_json(text, source), source);
}

template std::string to_json_line(const Result&);
template std::string to_json_line(const Record&);
template std::string to_json_line(const Facts&);
template std::string to_json_line(const Request&);
template std::string to_json_line(const Reply&);
template std::string to_json_line(const Order&);
template std::string to_json_line(const Report&);
template std::string to_json_document(const Result&);
template std::string to_json_document(const Policy&);
template std::string to_json_document(const FindingKind&);
template Result from_json_text(std::string_view, const std::string&);
template Record from_json_text(std::string_view, const std::string&);
template Policy from_json_text(std::string_view, const std::string&);
template Facts from_json_text(std::string_view, const std::string&);
template Request from_json_text(std::string_view, const std::string&);
template Order from_json_text(std::string_view, const std::string&);
template Report from_json_text(std::string_view, const std::string&);
template Reply from_json_text(std::string_view, const std::string&);
template std::vector<FindingKind> from_json_text(std::string_view, const std::string&);

}  // namespace gpuvet
