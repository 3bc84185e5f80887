#pragma once

#include "harness/analysis/digest/note.hpp"

namespace gpuvet::analysis {

/// Holds what an analysis found itself to the waivers and severities of each host's newest run, and
/// adds a note for each finding that was waived in those runs. `runs` has the oldest first.
void apply_waivers_and_severities(const std::vector<const Digest*>& runs, Notes& notes);
/// The effect that a note of the analysis's own will have under that run's policy.
Effect effect_under_policy(const Note& note, const Digest& run);

}  // namespace gpuvet::analysis
