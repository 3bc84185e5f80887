#include "harness/model/result/conditions.hpp"

#include <fmt/format.h>

namespace gpuvet {

std::optional<Stop> sharing(const Conditions& conditions) {
  Stop busy{.code = "gpu.busy"};
  Strings names;
  for (const Process& process : conditions.other_processes) {
    names.push_back(fmt::format(
        "{} (pid {})", process.name.empty() ? "an unnamed process" : process.name, process.pid));
    if (process.memory_bytes) {
      busy.evidence.push_back(
          fmt::format("pid {} holds {}", process.pid, bytes_text(*process.memory_bytes)));
    }
  }
  if (conditions.time_lost_percent > shared_above_lost_percent) {
    if (names.empty()) names.emplace_back("a process that is not visible from here");
    busy.evidence.push_back(
        fmt::format("a test kernel lost {:.0f}% of its GPU time to other processes",
                    conditions.time_lost_percent));
  }
  if (names.empty()) return std::nullopt;
  busy.summary = "The GPU is in use by " + join(names, ", ") + ".";
  return busy;
}

}  // namespace gpuvet
