#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// Holds a measured check against the policy's baseline, which it must have.
Findings against_baseline(const Evidence& evidence);

/// Whether the baseline has figures of this check, for this GPU.
bool baseline_has(const Baseline& baseline, const Gpu& gpu, const std::string& check);

/// About the run as a whole: lost GPUs, and GPUs that the baseline says nothing of.
Findings run_against_baseline(const Result& result, const Baseline& baseline);

}  // namespace gpuvet
