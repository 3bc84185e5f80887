#pragma once

#include "harness/analysis/digest/digest.hpp"

namespace gpuvet::analysis {

/// What is known of a node after its runs, which are given oldest first, and must outlive the
/// answer. Each check has its newest ending, but a failure or a gap stands until the same check
/// passes on the same GPU, or on the one that replaced it, in a run that looked as hard.
Digest what_stands(const std::vector<const Digest*>& runs);
/// One step of that. Each of `standing`'s faults must have its run, and the answer's have theirs.
Digest what_stands_after(const Digest& standing, const Digest& later);

}  // namespace gpuvet::analysis
