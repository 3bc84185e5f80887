#pragma once

#include "harness/model/check/descriptor.hpp"
#include "suites/sharing/timeline.hpp"

/// How to judge and word what the experiments with several processes found.
namespace gpuvet::sharing_rules {

/// The details "sharing" and "mps_client", which the experiments record.
timeline::Sharing sharing_of(const Record& record);
bool under_mps(const Record& record);

/// "time-sliced", or "concurrent, under MPS".
std::string note(const Evidence& evidence);

/// Warns of a kind of sharing that this GPU and mode should not show, and of unfairness.
Findings assess(const Evidence& evidence);

/// For experiments that need two processes without MPS.
Requirements several_processes();

}  // namespace gpuvet::sharing_rules
