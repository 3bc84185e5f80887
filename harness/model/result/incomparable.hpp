#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpuvet {

/// Why two figures cannot be compared.
struct Incomparable {
  enum class Why : std::uint8_t {
    model,
    sm_count,
    memory_size,
    version,
    parameters,
    unit,
    direction,
    // The rest have no values.
    mig_now,
    mig_before,
    under_mps,
    not_measured,
    not_measured_before,
    not_measured_now
  };

  Why why = Why::not_measured;
  std::string before;
  std::string after;
};

/// As "the SM count is 114, not 132". Empty for figures that can be compared.
std::string reason_text(const std::optional<Incomparable>& reason);

}  // namespace gpuvet
