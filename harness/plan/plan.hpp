#pragma once

#include <vector>

#include "harness/check/descriptor.hpp"

namespace gpuvet {

/// One record for each check and GPU, from the facts in `result`. A check that is blocked, or
/// that the GPU or the driver cannot run, says so. One that is to be measured says that the run
/// ended before it, until a measurement replaces it: so a plan is an honest result at any time.
std::vector<Record> make_plan(const Result& result, const Catalogue& checks,
                              const std::vector<int>& gpus);

bool is_pending(const Record& record);

}  // namespace gpuvet
