#pragma once

#include <string>
#include <vector>

#include "harness/analysis/digest/note.hpp"
#include "harness/output/report/style.hpp"

namespace gpuvet {

/// A finding as every report shows it: one cause, with all that it affects.
struct Action {
  Finding finding;
  /// As "in memory.sweep, GPU 3" or "on node7"; may be empty.
  std::string where;
  /// If there are several.
  Strings places;
  /// Other checks.
  Strings also_affects;
  /// More lines, each with its label.
  std::vector<std::pair<std::string, std::string>> details;
};
using Actions = std::vector<Action>;

/// The worst first.
Actions actions_of(const Result& result);
/// From ranked notes. One place's notes of a kind become one, and so do equal notes of several.
Actions actions_of(const analysis::Notes& notes);

std::string title_of(const Action& action);
/// "FAIL".
std::string effect_word(const Finding& finding);
/// "until 2027-03-31: the reason"; empty for a finding that is not waived.
std::string waived_text(const Finding& finding);
/// The lines to show: some of the evidence, what else is affected, and what to do.
struct ActionLines {
  Strings evidence;
  /// Each with its label, as "Fix".
  std::vector<std::pair<std::string, std::string>> labelled;
};
ActionLines lines_of(const Action& action);

std::string action_text(const Action& action, Style style);

}  // namespace gpuvet
