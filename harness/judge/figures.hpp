#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// Holds one figure against its physical limit and the policy's bounds, and notes both in
/// `metric`. Gives a finding for a figure that is too low, too high or impossible.
std::optional<Finding> judge_figure(Metric& metric, const MetricSpec& spec, const Descriptor& check,
                                    const Evidence& evidence);

}  // namespace gpuvet
