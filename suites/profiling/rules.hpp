#pragma once

#include <fmt/format.h>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::profiling {

inline bool is_required(const Evidence& evidence) {
  return any_glob_matches(evidence.policy.required_checks, evidence.record.id);
}

/// Profiling that does not work fails a node only where the policy requires the check.
inline Finding obstacle(const Evidence& evidence, Finding found) {
  return is_required(evidence) ? with_effect(std::move(found), Effect::fail) : found;
}

inline Finding restricted(Strings evidence) {
  return finding("profiling.restricted",
                 "The driver restricts the GPU's performance counters to administrators.",
                 std::move(evidence));
}

inline bool is_dcgm(const CounterUser& user) {
  return any_glob_matches({"nv-hostengine", "dcgm*"}, user.name);
}

/// Each user of the counters, with how to make it let go.
inline Strings holder_lines(const std::vector<CounterUser>& users) {
  Strings lines;
  for (const CounterUser& user : users) {
    std::string release = "wait for it to end, or stop it";
    if (is_dcgm(user)) release = "pause it with dcgmi profile --pause, and later --resume";
    if (user.name == "dcgm-exporter")
      release += "; if it runs its own embedded DCGM engine, stop it instead";
    lines.push_back(fmt::format("{} (pid {}): {}", user.name, user.pid, release));
  }
  return lines;
}

}  // namespace gpuvet::profiling
