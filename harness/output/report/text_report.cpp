#include "harness/output/report/text_report.hpp"

#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/output/report/gpu_state.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

std::string counts_text(const Result& result) {
  std::map<Status, std::size_t> counts;
  std::size_t inapplicable = 0;
  std::size_t unseen = 0;
  for (const Record& record : result.checks) {
    if (record.status != Status::skip || record.required) {
      ++counts[record.status];
    } else {
      ++(sight_of(record.findings) == Sight::all ? inapplicable : unseen);
    }
  }
  constexpr std::array words{"passed", "warned", "skipped", "ended in error", "failed"};
  Strings parts;
  for (const auto& [status, count] : counts) {
    parts.insert(parts.begin(),
                 fmt::format("{} {}", count, words.at(static_cast<std::size_t>(status))));
  }
  if (unseen > 0) parts.push_back(fmt::format("{} could not be checked from here", unseen));
  if (inapplicable > 0) parts.push_back(fmt::format("{} did not apply", inapplicable));
  return parts.empty() ? "no checks" : join(parts, ", ");
}

std::string what_ran(const Run& run) {
  if (run.workload) return "share " + join(run.workload->command, " ");
  return run.command.empty() ? run.level + " level" : trim(run.command + " " + run.source);
}

/// Where a GPU's line is too wide, its name goes above it, once for the GPUs that share it.
std::string heading_text(const Result& result, Style style) {
  Strings lines = heading_lines(result);
  const auto is_too_wide = [&](const std::string& line) {
    return style.width > 0 && display_width(line) > style.width;
  };
  if (std::any_of(lines.begin() + 1, lines.end(), is_too_wide)) {
    lines.resize(1);
    const Gpu* previous = nullptr;
    for (const Gpu& gpu : result.gpus) {
      if (previous == nullptr || previous->name != gpu.name) lines.push_back(gpu.name);
      lines.push_back(fmt::format("  GPU {}  {}  {}", gpu.index, gpu.pci_bus_id, gpu.uuid));
      previous = &gpu;
    }
  }
  std::string text;
  for (const std::string& line : lines) text += printable(line) + '\n';
  return fitted(text, style);
}

}  // namespace

Strings heading_lines(const Result& result) {
  const Node& node = result.node;
  const char* without_version = is_import(result.run) ? "driver unknown" : "no driver";
  Strings lines{
      fmt::format("{}, {}, {}, {}", node.hostname, result.run.started, what_ran(result.run),
                  node.driver_version.empty() ? without_version : "driver " + node.driver_version)};
  for (const auto& [key, value] : result.run.labels) lines[0] += fmt::format(", {}={}", key, value);
  for (const Gpu& gpu : result.gpus) {
    lines.push_back(
        fmt::format("GPU {}  {}  {}  {}", gpu.index, gpu.name, gpu.pci_bus_id, gpu.uuid));
  }
  return lines;
}

std::string verdict_word(Verdict verdict, Style style) {
  constexpr std::array words{"PASS", "WARN", "INCOMPLETE", "FAIL"};
  return style.paint(status_for(effect_for(verdict)), words.at(static_cast<std::size_t>(verdict)));
}

std::string waived_count_text(const Result& result) {
  std::size_t count = 0;
  for (const Record& record : result.checks) {
    for (const Finding& each : record.findings)
      count += each.waived && each.caused_by.empty() ? 1U : 0U;
  }
  return count == 0 ? "" : "; " + count_text(count, "finding") + " waived";
}

std::string outcome_text(const Result& result) {
  const Run& run = result.run;
  std::string line = fmt::format("{}; {}, {:.1f} s", counts_text(result),
                                 count_text(result.gpus.size(), "GPU"), run.seconds);
  line += waived_count_text(result);
  for (const Record& record : result.checks) {
    if (run.workload && !record.trials.empty() && !record.note.empty())
      return line + "; " + printable(record.note) + ".";
  }
  if (is_narrow(run)) line += "; a partial run";
  if (!run.injected.empty()) line += "; " + printable(run.injected) + " was injected";
  if (is_from_files(run)) line += "; from files alone";
  if (!run.expected_gpus && !(result.policy && result.policy->gpu_count) && !result.gpus.empty()) {
    line += "; the GPU count was not checked (--expect-gpus)";
  }
  return line + ".";
}

std::string verdict_line(const Result& result, Style style) {
  return fitted(verdict_word(result.verdict, style) + ": " + outcome_text(result) + '\n', style);
}

std::string text_report(const Result& result, Style style) {
  return heading_text(result, style) + '\n' + table_text(result, style) + '\n' +
         timelines_text(result, style) + gpu_states_text(result, style) +
         findings_text(result, style) + verdict_line(result, style);
}

}  // namespace gpuvet
