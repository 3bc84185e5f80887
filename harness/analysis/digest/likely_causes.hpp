#pragma once

#include "harness/analysis/digest/history.hpp"

namespace gpuvet::analysis {

/// What was recorded of a slow card, and not of the others. Any of it may be absent.
struct LikelyCauses {
  struct Reading {
    double here = 0;
    double usual = 0;
  };
  struct OtherSetting {
    std::string name;
    std::string here;
    std::string usual;
  };

  /// As in CheckOutcome.
  const std::string* slowed_by = nullptr;
  bool remote_memory = false;
  std::optional<Reading> memory_clock_mhz;
  std::optional<Reading> sm_clock_mhz;
  std::optional<Reading> temperature_c;
  std::vector<OtherSetting> settings;
};

LikelyCauses likely_causes(const CardRun& slow, const CardRuns& others, const std::string& check);

}  // namespace gpuvet::analysis
