#include "harness/report/text_report.hpp"

#include <fmt/format.h>

#include "harness/util/enum_names.hpp"

namespace gpuvet {
namespace {

std::string heading(const Result& result) {
  const Node& node = result.node;
  std::string line =
      fmt::format("{}, {}, {}, {}", node.hostname, result.run.started,
                  result.run.command.empty() ? result.run.level + " level"
                                             : trim(result.run.command + " " + result.run.source),
                  node.driver_version.empty() ? "no driver" : "driver " + node.driver_version);
  for (const auto& [key, value] : result.run.labels) line += fmt::format(", {}={}", key, value);
  std::string text = printable(line) + '\n';
  for (const Gpu& gpu : result.gpus) {
    text +=
        printable(fmt::format("GPU {}  {}  {}  {}", gpu.index, gpu.name, gpu.pci_bus_id, gpu.uuid));
    text += '\n';
  }
  return text;
}

std::string tally(const Result& result) {
  std::map<Status, std::size_t> counts;
  std::size_t inapplicable = 0;
  for (const Record& record : result.checks) {
    ++(record.status == Status::skip && !record.required ? inapplicable : counts[record.status]);
  }
  constexpr std::array words{"passed", "warned", "skipped", "ended in error", "failed"};
  Strings parts;
  for (const auto& [status, count] : counts) {
    parts.insert(parts.begin(),
                 fmt::format("{} {}", count, words.at(static_cast<std::size_t>(status))));
  }
  if (inapplicable > 0) parts.push_back(fmt::format("{} did not apply", inapplicable));
  return parts.empty() ? "no checks" : join(parts, ", ");
}

}  // namespace

std::string verdict_line(const Result& result, Style style) {
  constexpr std::array words{"PASS", "WARN", "INCOMPLETE", "FAIL"};
  constexpr std::array colours{Status::pass, Status::warn, Status::error, Status::fail};
  const auto verdict = static_cast<std::size_t>(result.verdict);
  const Run& run = result.run;
  std::string line =
      fmt::format("{}: {}; {}, {:.1f} s", style.paint(colours.at(verdict), words.at(verdict)),
                  tally(result), count_text(result.gpus.size(), "GPU"), run.seconds);
  if (!run.only.empty() || !run.skip.empty() || !run.gpu.empty()) line += "; a partial run";
  if (is_from_files(run)) line += "; from files alone";
  if (!run.expected_gpus && !(result.policy && result.policy->gpu_count) && !result.gpus.empty()) {
    line += "; the GPU count was not checked (--expect-gpus)";
  }
  return line + ".\n";
}

std::string text_report(const Result& result, Style style) {
  return heading(result) + '\n' + table_text(result, style) + '\n' + timelines_text(result) +
         findings_text(result, style) + verdict_line(result, style);
}

}  // namespace gpuvet
