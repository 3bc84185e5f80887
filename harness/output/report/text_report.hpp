#pragma once

#include <string>

#include "harness/model/result/result.hpp"
#include "harness/output/report/style.hpp"

namespace gpuvet {

/// The node, the table, the findings, and last the verdict.
std::string text_report(const Result& result, Style style);

/// One row for each check. With several GPUs, it has the worst one's reading, and names that GPU.
std::string table_text(const Result& result, Style style);

/// What checks say in plain words, each with its timeline.
std::string timelines_text(const Result& result, Style style);

/// Each cause once, the worst first, with the checks that it affects and its fix.
std::string findings_text(const Result& result, Style style);

/// The run, then each GPU.
Strings heading_lines(const Result& result);
std::string verdict_word(Verdict verdict, Style style);
/// What follows that word.
std::string outcome_text(const Result& result);
std::string verdict_line(const Result& result, Style style);
/// "; 2 findings waived"; empty for none.
std::string waived_count_text(const Result& result);

}  // namespace gpuvet
