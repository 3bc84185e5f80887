#pragma once

#include <driver_types.h>

#include "kernels/mismatch_log.hpp"
#include "kernels/pattern.hpp"
#include "kernels/span.hpp"

/// Kernels that read the same data many times, and compare every read. `source` must hold a
/// random pattern. A block takes one granule, and `rounds` times `source.bytes` are read.
namespace gpuvet::kernels {

/// Reads past L1. The source must fit in L2.
[[nodiscard]] cudaError_t reread_l2(Span source, Pattern pattern, unsigned rounds, MismatchLog* log,
                                    cudaStream_t stream);

/// Each block copies its granule to shared memory, and reads it there.
[[nodiscard]] cudaError_t reread_shared(Span source, Pattern pattern, unsigned rounds,
                                        MismatchLog* log, cudaStream_t stream);

}  // namespace gpuvet::kernels
