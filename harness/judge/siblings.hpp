#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// Adds a finding to each judged record whose GPU lags its node's others of that model, in a figure
/// that the hardware bounds. It needs no known limit, so it serves new models and MIG instances
/// too.
void judge_siblings(Result& result, const Policy& policy, const Catalogue& catalogue);

}  // namespace gpuvet
