#pragma once

#include <string>

#include "harness/worker/probe/nvml.hpp"
#include "harness/worker/sharing/helper.hpp"

namespace gpuvet {

/// The right to change one GPU's compute mode. A guardian process notes the mode in a journal,
/// and puts it back when this object or this process is gone.
class ModeChange {
 public:
  /// Throws Stopped if the journal cannot be kept.
  explicit ModeChange(const Gpu& gpu);

  /// One of compute_modes. Throws Stopped if the driver refuses.
  void set(const std::string& mode) const;

 private:
  Nvml nvml_;
  nvml::Device device_;
  Helper guardian_{"guard-mode", current_environment(), /*outlives_worker=*/true};
};

/// The guardian's side: `gpuvet-worker guard-mode`.
void guard_mode();

/// Puts back the modes in journals whose guardian was killed too, and says which.
Strings restore_abandoned_modes(const Nvml& library);

}  // namespace gpuvet
