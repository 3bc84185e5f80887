#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"
#include "suites/profiling/rules.hpp"

namespace gpuvet::profiling {
namespace {

Strings copy_lines(const std::vector<ToolCopy>& copies) {
  Strings lines;
  for (const ToolCopy& copy : copies) {
    lines.push_back(
        fmt::format("{} {}{}, {}", lines.empty() ? "first on PATH:" : "shadowed:", copy.path,
                    copy.real_path == copy.path ? "" : " -> " + copy.real_path,
                    copy.version.empty() ? "of an unknown version" : "version " + copy.version));
  }
  return lines;
}

std::optional<Finding> judge_copies(const Evidence& evidence, const std::vector<ToolCopy>& copies) {
  const ToolCopy& winner = copies.front();
  Strings lines = copy_lines(copies);
  if (!winner.broken.empty()) {
    lines.push_back(winner.broken);
    return obstacle(evidence, finding("profiling.tool_broken",
                                      fmt::format("The first {} on PATH cannot run on this system.",
                                                  winner.name),
                                      lines));
  }
  if (copies.size() == 1) return std::nullopt;
  const bool hides_newer =
      !winner.version.empty() && std::ranges::any_of(copies, [&](const ToolCopy& other) {
        return !other.version.empty() && compare_versions(other.version, winner.version) > 0;
      });
  if (hides_newer)
    return finding("profiling.tool_shadowed",
                   fmt::format("An old {} comes before a newer one on PATH.", winner.name), lines);
  return finding("profiling.tool_copies",
                 fmt::format("PATH has several copies of {}.", winner.name), lines);
}

std::optional<Finding> judge_nvprof(const Result& result, const ToolCopy& nvprof) {
  constexpr int first_without_metrics = 75;
  for (const Gpu& gpu : result.gpus) {
    if (capability(gpu) < first_without_metrics) continue;
    return finding("profiling.nvprof_unsupported",
                   fmt::format("nvprof {} a GPU of compute capability {}.",
                               capability(gpu) == first_without_metrics ? "has no metrics for"
                                                                        : "cannot profile",
                               gpu.compute_capability),
                   {nvprof.path, fmt::format("{} at {}", gpu.name, gpu.pci_bus_id)});
  }
  return std::nullopt;
}

Findings assess_tools(const Evidence& evidence) {
  std::map<std::string, std::vector<ToolCopy>> by_name;
  for (const ToolCopy& copy : evidence.result.node.system.profiling.tools)
    by_name[copy.name].push_back(copy);
  if (by_name.empty()) return driver::not_applicable("PATH has no nsys, ncu, nvprof or nvcc.");
  Findings findings;
  for (const auto& [name, copies] : by_name) {
    if (auto found = judge_copies(evidence, copies)) findings.push_back(std::move(*found));
    if (auto found =
            name == "nvprof" ? judge_nvprof(evidence.result, copies.front()) : std::nullopt) {
      // Toolkits up to 12 bring it along, so it matters only where it is all that there is.
      findings.push_back(by_name.contains("ncu") || by_name.contains("nsys")
                             ? with_effect(*found, Effect::info)
                             : *found);
    }
  }
  return findings;
}

}  // namespace

Descriptor tools() {
  return {
      .purpose =
          "The first nsys, ncu, nvprof and nvcc on PATH can run here, and do not shadow newer "
          "ones.",
      .method =
          "Finds every copy on PATH, and reads its version and the private glibc symbols that it "
          "needs. Where there are several copies, and for nsys, it runs each with --version.",
      .level = Level::quick,
      .execution = {.per_node = true},
      .assess = assess_tools};
}

}  // namespace gpuvet::profiling
