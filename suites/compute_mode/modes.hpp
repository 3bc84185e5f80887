#pragma once

#include <array>

namespace gpuvet::compute_mode {

inline constexpr std::array cycled_modes{"default", "exclusive_process", "prohibited"};

}  // namespace gpuvet::compute_mode
