#pragma once

#include <vector>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// One unjudged result from partial runs on one node. Of a check that ran more than once, the
/// worst run stands. Throws InputError for parts from different nodes.
Result merged(std::vector<Result> parts, const Catalogue& catalogue);

}  // namespace gpuvet
