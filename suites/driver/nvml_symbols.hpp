#pragma once

#include "harness/model/facts/facts.hpp"
#include "harness/model/knowledge/finding.hpp"

namespace gpuvet::driver {

/// A finding if this binding, as "pynvml 11.4.1", calls what the node's NVML lacks.
std::optional<Finding> judge_binding(const Node& node, const std::string& binding);

}  // namespace gpuvet::driver
