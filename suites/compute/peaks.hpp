#pragma once

#include <optional>

#include "harness/model/check/descriptor.hpp"
#include "kernels/number_format.hpp"

namespace gpuvet::compute {

/// The GPU's peak for dense GEMMs, in 10^12 operations a second.
std::optional<Limit> gemm_limit(const Evidence& evidence, kernels::NumberFormat format);

/// The SMs that NVML's count of cores makes, which no MPS cap lowers. Zero if unknown.
int sm_count_by_cores(const Gpu& gpu);

}  // namespace gpuvet::compute
