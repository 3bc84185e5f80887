#pragma once

#include "harness/analysis/digest/note.hpp"
#include "harness/output/report/labels.hpp"

namespace gpuvet::analysis {

/// An analysis's note in words: its summary, evidence and fix.
Finding finding_of(const Note& note);

/// `whose` names the others, as in "before" or "on the other GPUs". Empty if there is no cause.
Strings cause_lines(const LikelyCauses& causes, const std::string& whose);

}  // namespace gpuvet::analysis
