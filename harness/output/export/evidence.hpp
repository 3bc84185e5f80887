#pragma once

#include "harness/base/archive.hpp"
#include "harness/model/check/descriptor.hpp"

namespace gpuvet::exports {

/// What a vendor needs to take a GPU back: a summary with serials, counters and Xids, the result
/// and its report, and a script that runs the checks that found the fault.
Files evidence_files(const Result& result, const Catalogue& catalogue);

}  // namespace gpuvet::exports
