#include <fmt/format.h>

#include <list>

#include "harness/report/text_report.hpp"
#include "harness/report/wrap.hpp"

namespace gpuvet {
namespace {

struct Cause {
  Finding finding;
  /// Null for the run's own findings.
  const Record* record = nullptr;
  Strings also_affects;
  /// Those on which the same check found the same.
  std::vector<int> more_gpus;
};

bool is_root_of(const Cause& cause, const Record& record, const Finding& finding) {
  if (cause.record == nullptr || cause.record->id != finding.caused_by) return false;
  if (!cause.record->gpus.empty() && cause.record->gpus != record.gpus) return false;
  return finding.code == "check.blocked" ? effect_of(cause.finding) >= Effect::skip
                                         : finding.code == cause.finding.code;
}

void add_consequence(Cause& root, const Record& record, const Finding& finding) {
  if (std::ranges::count(root.also_affects, record.id) == 0) root.also_affects.push_back(record.id);
  if (finding.code != root.finding.code) return;
  root.finding.effect = std::max(effect_of(root.finding), effect_of(finding));
  // A low figure's own line comes first; the rest repeats the root's.
  if (!finding.evidence.empty() && finding.evidence.front().starts_with(record.id)) {
    root.finding.evidence.push_back(finding.evidence.front());
  }
}

/// A failed power supply brakes all eight GPUs, and is still one cause.
void merge_across_gpus(std::list<Cause>& causes) {
  for (auto first = causes.begin(); first != causes.end(); ++first) {
    for (auto other = std::next(first); other != causes.end();) {
      if (first->record == nullptr || other->record == nullptr || first->record == other->record ||
          first->record->id != other->record->id || first->finding.code != other->finding.code ||
          first->finding.summary != other->finding.summary ||
          first->finding.effect != other->finding.effect ||
          first->finding.evidence != other->finding.evidence ||
          first->also_affects != other->also_affects) {
        ++other;
        continue;
      }
      std::ranges::copy(other->record->gpus, std::back_inserter(first->more_gpus));
      other = causes.erase(other);
    }
  }
}

std::list<Cause> causes_of(const Result& result) {
  std::list<Cause> causes;
  for (const Record& record : result.checks) {
    for (const Finding& finding : record.findings) {
      if (finding.caused_by.empty()) causes.push_back({.finding = finding, .record = &record});
    }
  }
  for (const Record& record : result.checks) {
    for (const Finding& finding : record.findings) {
      if (finding.caused_by.empty()) continue;
      const auto root = std::ranges::find_if(
          causes, [&](const Cause& cause) { return is_root_of(cause, record, finding); });
      if (root == causes.end()) {
        causes.push_back({.finding = finding, .record = &record});
      } else {
        add_consequence(*root, record, finding);
      }
    }
  }
  for (const Finding& finding : result.findings) causes.push_back({.finding = finding});
  // The table and the verdict line say these already.
  std::erase_if(causes, [](const Cause& cause) {
    return (effect_of(cause.finding) == Effect::not_applicable && cause.finding.action.empty()) ||
           cause.finding.code == "inventory.count_unchecked";
  });
  merge_across_gpus(causes);
  causes.sort(
      [](const Cause& a, const Cause& b) { return effect_of(a.finding) > effect_of(b.finding); });
  return causes;
}

std::string cause_text(const Cause& cause, Style style) {
  constexpr std::array words{"NOTE", "NOTE", "WARN", "SKIP", "ERROR", "FAIL"};
  const Finding& finding = cause.finding;
  const Effect effect = effect_of(finding);
  std::string title = finding.code;
  if (cause.record != nullptr) {
    title += ", in " + cause.record->id;
    for (const int gpu : cause.record->gpus) title += fmt::format(", GPU {}", gpu);
    for (const int gpu : cause.more_gpus) title += fmt::format(", {}", gpu);
  }
  std::string text = style.paint(status_for(effect), words.at(static_cast<std::size_t>(effect))) +
                     " " + printable(title) + "\n" + wrapped("  ", finding.summary);
  constexpr std::size_t most_lines = 10;
  for (std::size_t i = 0; i < std::min(most_lines, finding.evidence.size()); ++i) {
    text += wrapped("  - ", finding.evidence[i]);
  }
  if (finding.evidence.size() > most_lines) {
    text += fmt::format("  - and {} more in the JSON\n", finding.evidence.size() - most_lines);
  }
  const Strings& others = cause.also_affects;
  if (!others.empty()) {
    text += wrapped("  Also affects: ",
                    others.size() > 4 ? count_text(others.size(), "check") : join(others, ", "));
  }
  std::string action = finding.action;
  std::ranges::replace(action, '_', ' ');
  if (!action.empty()) text += wrapped("  Action: ", action);
  if (effect > Effect::info || !action.empty()) text += wrapped("  Fix: ", finding.fix);
  return text + '\n';
}

}  // namespace

std::string findings_text(const Result& result, Style style) {
  std::string text;
  for (const Cause& cause : causes_of(result)) text += cause_text(cause, style);
  return text;
}

}  // namespace gpuvet
