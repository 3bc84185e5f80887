#include "harness/judge/environment.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuvet {
namespace {

Strings limit_lines(const Node& node) {
  Strings lines;
  for (const auto& [command, bytes] : node.memory_limits) {
    lines.push_back(fmt::format("this process's {} is limited to {} ({})",
                                command == "ulimit -v" ? "address space" : "data",
                                bytes_text(bytes), command));
  }
  return lines;
}

}  // namespace

void blame_environment(Finding& found, const Result& result) {
  const bool is_unmapped = contains(join(found.evidence, "\n"), "failed to map segment");
  if (!is_unmapped && !has_trait(found, &FindingKind::by_environment)) return;
  Strings lines = limit_lines(result.node);
  Strings commands;
  for (const auto& [command, bytes] : result.node.memory_limits)
    commands.push_back(command + " unlimited");
  for (const char* name : jit_variables) {
    const std::string value = variable(name, result.node.environment);
    if (value.empty() || value == "0" || std::ranges::count(result.run.unset_variables, name) > 0)
      continue;
    lines.push_back(
        fmt::format("{}={} changes which version of the GPU code is loaded", name, value));
    commands.push_back(fmt::format("unset {}", name));
  }
  if (lines.empty()) return;
  found.evidence.insert(found.evidence.begin(), lines.begin(), lines.end());
  found.fix = fmt::format(
      "Run again after `{}`, or make the same change in the job's or the service's settings.",
      join(commands, "; "));
  found.action = "change_setting";
  found = with_effect(found, std::clamp(effect_of(found), Effect::skip, Effect::error));
}

Findings environment_notes(const Result& result) {
  Findings notes;
  if (const Strings lines = limit_lines(result.node); !lines.empty()) {
    notes.push_back(finding("environment.limit",
                            "This process has a limit on virtual memory. CUDA reserves far more "
                            "address space than it uses, so it may fail.",
                            lines));
  }
  if (const Strings& names = result.run.unset_variables; !names.empty()) {
    notes.push_back(
        finding("environment.ignored",
                fmt::format("gpuvet unset {} while it measured the GPUs.", join(names, " and "))));
  }
  return notes;
}

}  // namespace gpuvet
