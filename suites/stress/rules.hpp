#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::stress {

enum class Load : std::uint8_t {
  /// Its rate should stay as it began.
  steady,
  varying,
};

/// Completes a check of the burn-in.
Descriptor held(Descriptor check, Load load);

}  // namespace gpuvet::stress
