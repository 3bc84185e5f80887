#pragma once

#include "harness/model/result/result.hpp"

/// Limits on the process, and variables, that make a healthy GPU look broken.
namespace gpuvet {

/// Where one of them can have brought the finding about, it is named, and gets the blame.
void blame_environment(Finding& found, const Result& result);

/// Notes for the run as a whole.
Findings environment_notes(const Result& result);

}  // namespace gpuvet
