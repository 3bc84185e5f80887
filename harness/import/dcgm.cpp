#include <fmt/format.h>

#include <map>
#include <utility>

#include "harness/base/json/json_text.hpp"
#include "harness/import/figures.hpp"
#include "harness/import/foreign_json.hpp"

namespace gpuvet {
namespace dcgm {
namespace {

using foreign::list_at;
using foreign::text_at;
using foreign::text_of;
using simdjson::dom::element;

constexpr std::array top_keys{"DCGM Diagnostic", "DCGM GPU Diagnostic"};
constexpr int whole_node = -1;

/// A word that is not known is no pass.
Effect effect_of_word(const std::string& status) {
  const std::string word = lower_case(status);
  if (word == "pass") return Effect::info;
  if (word.starts_with("warn")) return Effect::warn;
  return word.starts_with("fail") ? Effect::fail : Effect::skip;
}

/// Versions differ in whether each is a text or an object, and in the object's key.
Strings messages_of(element outcome) {
  Strings messages;
  for (const element each : list_at(outcome, "warnings")) {
    const std::string text =
        each.is_object() ? text_at(each, "warning") + text_at(each, "warnings") : text_of(each);
    if (!text.empty()) messages.push_back(text.substr(0, 1000));
  }
  return messages;
}

/// Empty where it is about the node, a CPU or a switch.
std::vector<int> gpus_of(element outcome) {
  const std::string group = text_at(outcome, "entity_group");
  if (!group.empty() && group != "GPU") return {};
  std::vector<int> gpus;
  for (const char* key : {"entity_id", "gpu_id", "gpu_ids"}) {
    for (const element each : list_at(outcome, key)) {
      for (const std::string& part : split(text_of(each), ',')) {
        // Tools that rewrite JSON turn 1 into 1.0.
        const double index = parse_number(trim(part)).value_or(-1);
        if (index >= 0 && index < double{most_imported_gpus})
          gpus.push_back(static_cast<int>(index));
      }
    }
  }
  return gpus;
}

/// The worst of what was said of one test on one GPU, over all iterations.
struct Outcome {
  Effect effect = Effect::info;
  std::string word;
  Strings messages;

  void add(const std::string& status, const Strings& more) {
    if (word.empty() || effect_of_word(status) > effect) word = status.empty() ? "none" : status;
    effect = std::max(effect, effect_of_word(status));
    constexpr std::size_t most_messages = 20;
    for (const std::string& message : more) {
      if (messages.size() < most_messages && std::ranges::count(messages, message) == 0)
        messages.push_back(message);
    }
  }
};

class Diagnostic {
 public:
  explicit Diagnostic(Result& result) : result_(&result) {}

  void read(element document) {
    for (const element iteration : list_at(document, "iterations")) read_run(iteration);
    read_run(document);
  }

  void add_records() {
    if (worst_ < Effect::fail && failed_overall_)
      outcomes_[{"overall", whole_node}].add("Fail", {});
    for (const auto& [key, outcome] : outcomes_) {
      const auto& [test, gpu] = key;
      Record& record = result_->checks.emplace_back(imported_record("dcgm", test));
      if (gpu != whole_node) record.gpus.assign(1, gpu_at(*result_, gpu).index);
      record.details[outcome_detail] = lower_case(outcome.word);
      if (outcome.effect != Effect::info) record.findings = {finding_for(test, outcome)};
    }
    if (errors_.empty()) return;
    mark_as_missing(result_->checks.emplace_back(imported_record("dcgm", "run")),
                    "DCGM reported an error.", errors_);
  }

 private:
  static Finding finding_for(const std::string& test, const Outcome& outcome) {
    if (outcome.effect == Effect::fail)
      return finding("import.test_failed", fmt::format("DCGM's {} test failed.", test),
                     outcome.messages);
    if (outcome.effect == Effect::warn)
      return finding("import.test_warned", fmt::format("DCGM's {} test gave a warning.", test),
                     outcome.messages);
    return finding("import.test_skipped",
                   fmt::format("DCGM did not run its {} test ({:.20}).", test, outcome.word),
                   outcome.messages);
  }

  void read_run(element run) {
    read_facts(run);
    for (const char* key : top_keys) {
      for (const element body : list_at(run, key)) {
        read_facts(body);
        for (const element category : list_at(body, "test_categories")) {
          for (const element test : list_at(category, "tests")) read_test(test);
        }
      }
    }
  }

  void read_facts(element object) {
    if (const std::string error = text_at(object, "runtime_error"); !error.empty())
      errors_.push_back(error.substr(0, 1000));
    failed_overall_ =
        failed_overall_ || effect_of_word(text_at(object, "Overall Result")) == Effect::fail;
    for (const element metadata : list_at(object, "metadata")) take_driver(metadata);
    take_driver(object);
    for (const element group : list_at(object, "entity_groups")) {
      if (text_at(group, "entity_group") != "GPU") continue;
      for (const element entity : list_at(group, "entities")) {
        for (const int index : gpus_of(entity)) {
          Gpu& gpu = gpu_at(*result_, index);
          if (const std::string id = text_at(entity, "device_id"); id.size() == 4)
            gpu.pci_device_id = "0x" + lower_case(id);
          if (const std::string serial = text_at(entity, "serial_num"); parse_integer(serial))
            gpu.serial = serial;
        }
      }
    }
  }

  void take_driver(element object) {
    if (std::string version = text_at(object, "Driver Version Detected"); !version.empty())
      result_->node.driver_version = std::move(version);
  }

  void read_test(element test) {
    const std::string name = text_at(test, "name").substr(0, 100);
    std::optional<Effect> worst;
    for (const element outcome : list_at(test, "results")) {
      const std::string status = text_at(outcome, "status");
      worst = std::max(worst.value_or(Effect::info), effect_of_word(status));
      std::vector<int> gpus = gpus_of(outcome);
      if (gpus.empty()) gpus.push_back(whole_node);
      for (const int gpu : gpus) add(name, gpu, status, messages_of(outcome));
    }
    // It alone has a failure that is no GPU's.
    for (const element summary : list_at(test, "test_summary")) {
      const std::string status = text_at(summary, "status");
      if (worst && (status.empty() || effect_of_word(status) <= *worst)) continue;
      worst = effect_of_word(status);
      add(name, whole_node, status, messages_of(summary));
    }
    if (!worst) add(name, whole_node, {}, {});
  }

  void add(const std::string& test, int gpu, const std::string& status, const Strings& messages) {
    outcomes_[{test, gpu}].add(status, messages);
    worst_ = std::max(worst_, effect_of_word(status));
    if (outcomes_.size() > most_imported_records)
      throw InputError(fmt::format("it has more than {} results", most_imported_records));
  }

  Result* result_;
  std::map<std::pair<std::string, int>, Outcome> outcomes_;
  Effect worst_ = Effect::info;
  bool failed_overall_ = false;
  Strings errors_;
};

std::size_t find_top_key(std::string_view text, std::size_t from) {
  return std::min(text.find(fmt::format(R"("{}")", top_keys[0]), from),
                  text.find(fmt::format(R"("{}")", top_keys[1]), from));
}

/// The first brace that starts a line.
std::size_t find_object(std::string_view text, std::size_t from) {
  for (auto at = text.find('{', from); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const auto before = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
    if (before == std::string_view::npos || text[before] == '\n') return at;
  }
  return text.size();
}

}  // namespace
}  // namespace dcgm

bool is_dcgm_diagnostic(std::string_view text) {
  return dcgm::find_top_key(text, 0) != std::string_view::npos;
}

Result read_dcgm(std::string_view text, const std::string& source) {
  Result result = imported_result(source, Content::tests);
  dcgm::Diagnostic diagnostic(result);
  // A script may have put several runs in one file.
  for (std::size_t at = 0; dcgm::find_top_key(text, at) != std::string_view::npos;) {
    at = dcgm::find_object(text, at);
    if (at == text.size()) throw InputError(source + ": the beginning of DCGM's JSON is missing");
    const JsonPrefix object = leading_object(text.substr(at));
    if (object.is_cut) note_missing(result, {"DCGM's JSON is truncated"});
    const JsonDocument document(object.text, source);
    try {
      diagnostic.read(document.root());
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: not DCGM's JSON: {}", source, error.what()));
    }
    at = object.is_cut ? text.size() : at + object.text.size();
  }
  diagnostic.add_records();
  if (result.checks.empty()) note_missing(result, {"DCGM's output has no test results"});
  return result;
}

}  // namespace gpuvet
