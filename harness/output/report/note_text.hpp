#pragma once

#include "harness/analysis/digest/note.hpp"
#include "harness/output/report/labels.hpp"

namespace gpuvet::analysis {

/// An analysis's note in words: its summary, evidence and fix.
Finding finding_of(const Note& note);

}  // namespace gpuvet::analysis
