#pragma once

namespace gpuvet::concurrency {

inline constexpr int branch_count = 4;

}  // namespace gpuvet::concurrency
