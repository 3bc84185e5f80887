#include "harness/output/export/writers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/output/report/actions.hpp"

namespace gpuvet::exports {
namespace {

struct Counts {
  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;
  double seconds = 0;

  void add(const TestCase& test) {
    ++tests;
    failures += test.effect == Effect::fail ? 1 : 0;
    errors += verdict_for(test.effect) == Verdict::incomplete ? 1 : 0;
    skipped += test.effect == Effect::not_applicable ? 1 : 0;
    seconds += test.seconds;
  }

  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", tests,
                       failures, errors, skipped, seconds);
  }
};

std::string case_xml(const TestCase& test) {
  constexpr std::array tags{"", "skipped", "", "error", "error", "failure"};
  const std::string tag = tags.at(static_cast<std::size_t>(test.effect));
  std::string inner;
  if (!tag.empty()) {
    inner = fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag, markup_text(test.message),
                        markup_text(test.text));
  } else if (!test.text.empty()) {
    inner = "<system-out>" + markup_text(test.text) + "</system-out>";
  }
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                     markup_text(test.suite), markup_text(test.name), test.seconds, inner);
}

}  // namespace

void Csv::add(const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (const auto* text = std::get_if<std::string>(&field)) text_ += csv_text(*text);
    if (const auto* number = std::get_if<double>(&field);
        number != nullptr && std::isfinite(*number)) {
      text_ += fmt::format("{:.8g}", *number);
    }
    text_ += ',';
  }
  text_.back() = '\n';
}

void Gauges::add(const std::string& name, const char* help, const Labels& labels, double value) {
  if (!std::isfinite(value)) return;
  Strings pairs;
  for (const auto& [key, text] : labels) {
    if (!text.empty()) pairs.push_back(fmt::format(R"({}="{}")", key, label_text(text)));
  }
  Family& family = families_["gpuvet_" + name];
  family.help = help;
  family.values.emplace(pairs.empty() ? "" : '{' + join(pairs, ",") + '}', value);
}

void Gauges::add_verdict(const std::string& name, const char* help, Labels labels,
                         Verdict verdict) {
  labels.emplace_back("verdict", "");
  for (const char* each : names(verdict)) {
    labels.back().second = each;
    add(name, help, labels, each == name_of(verdict) ? 1 : 0);
  }
}

std::string Gauges::text() const {
  std::string text;
  for (const auto& [name, family] : families_) {
    const bool is_counter = name.ends_with("_total");
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.help,
                        is_counter ? "counter" : "gauge");
    for (const auto& [labels, value] : family.values) {
      text += fmt::format("{}{} {:.{}g}\n", name, labels, value, is_counter ? 17 : 10);
    }
  }
  return text;
}

std::string junit(const std::string& name, const std::vector<TestCase>& cases) {
  Counts all;
  std::map<std::string, std::pair<Counts, std::string>> suites;
  for (const TestCase& test : cases) {
    all.add(test);
    suites[test.suite].first.add(test);
    suites[test.suite].second += case_xml(test);
  }
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {}>\n",
                  markup_text(name), all.attributes());
  for (const auto& [suite, content] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", markup_text(suite),
                       content.first.attributes(), content.second);
  }
  return xml + "</testsuites>\n";
}

std::string finding_lines(const Finding& finding) {
  std::string text = finding.code + ": " + finding.summary + '\n';
  for (const std::string& line : finding.evidence) text += "- " + line + '\n';
  if (finding.waived) text += "Waived " + waived_text(finding) + '\n';
  return effect_of(finding) > Effect::not_applicable ? text + "Fix: " + finding.fix + '\n' : text;
}

}  // namespace gpuvet::exports
