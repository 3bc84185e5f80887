#pragma once

#include "kernels/trace.hpp"

namespace gpuvet {

/// How much of a traced kernel's state is verified.
inline std::uint64_t verified_bytes(const kernels::Work& work) {
  constexpr std::uint64_t held_bytes = 128;
  return sizeof(std::uint32_t) + (work.hold_state ? held_bytes * work.blocks * work.threads : 0);
}

/// A kernel that never ran counts too.
inline std::uint64_t wrong_values(const kernels::Work& work, const kernels::Trace& trace) {
  const bool right =
      trace.start_ns != 0 && trace.state == kernels::state_after(work.seed, trace.steps);
  return std::uint64_t{trace.wrong} + (right ? 0 : 1);
}

}  // namespace gpuvet
