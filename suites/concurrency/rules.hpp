#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::concurrency {

/// Names CUDA_LAUNCH_BLOCKING, if it is set.
Findings launch_blocking(const Evidence& evidence);

/// A warning that something overlapped less than it should. It blames a variable where one is set
/// that would do that; `shortfall` is its evidence.
Findings too_little_overlap(const Evidence& evidence, const std::string& shortfall,
                            const std::string& code = "concurrency.no_overlap");

/// Warns if the headline, a number of kernels at once, is below `least`.
Findings expect_at_once(const Evidence& evidence, int least);

/// Fails if the detail "order_kept" is not true.
Findings expect_order(const Evidence& evidence, const std::string& summary);

MetricSpec kernels_at_once(std::string counts);

}  // namespace gpuvet::concurrency
