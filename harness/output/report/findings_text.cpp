#include "harness/output/report/actions.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {

std::string action_text(const Action& action, Style style) {
  const Finding& finding = action.finding;
  const Effect effect = effect_of(finding);
  std::string text = fitted(style.paint(status_for(effect), effect_word(finding)) + " " +
                                printable(title_of(action)) + "\n",
                            style) +
                     wrapped("  ", finding.summary, style);
  const ActionLines lines = lines_of(action);
  for (const std::string& line : lines.evidence) text += wrapped("  - ", line, style);
  for (const auto& [label, line] : lines.labelled)
    text += wrapped("  " + label + ": ", line, style);
  return text + '\n';
}

std::string findings_text(const Result& result, Style style) {
  std::string text;
  for (const Action& action : actions_of(result)) text += action_text(action, style);
  return text;
}

}  // namespace gpuvet
