#pragma once

#include "harness/analysis/baseline/baseline.hpp"

namespace gpuvet {

/// Why each file, run or card is not part of a baseline.
Strings left_out_lines(const analysis::LeftOut& left_out);

}  // namespace gpuvet
