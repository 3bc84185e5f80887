#pragma once

#include <optional>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// The gravest of these clock events that is never normal.
std::optional<Finding> slowdown_for(std::int64_t events, Strings evidence);

Finding lowered_power_limit(const Gpu& gpu, Strings evidence);

/// The mask of the clock events that were more than a blip.
std::int64_t lasting_clock_events(const Conditions& conditions);

/// A power brake, overheating or a hardware slowdown that lasted. Never normal, whatever the
/// figure.
std::optional<Finding> protective_slowdown(const Evidence& evidence);

/// Why the clocks were low during a check, if they were. `sm_clock_mhz` is the clock that the
/// check measured itself; without it NVML's samples stand in.
std::optional<Finding> clock_cause(const Evidence& evidence,
                                   std::optional<double> sm_clock_mhz = std::nullopt);

}  // namespace gpuvet
