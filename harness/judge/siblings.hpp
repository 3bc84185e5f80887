#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// Adds a finding to each judged record whose GPU lags the like GPUs of its node, in a figure that
/// the hardware bounds. It needs no known limit, so it serves new models and MIG instances too.
void judge_siblings(Result& result, const Policy& policy, const Catalogue& catalogue);

}  // namespace gpuvet
