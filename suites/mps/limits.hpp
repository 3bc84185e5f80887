#pragma once

namespace gpuvet::mps {

inline constexpr int cap_percent = 25;

}  // namespace gpuvet::mps
