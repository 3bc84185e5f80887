#pragma once

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// One check on all the GPUs that it ran on. It points into the result.
struct CheckSummary {
  std::vector<const Record*> records;
  /// One with the gravest status.
  const Record* gravest = nullptr;
  /// The one whose figure stands for the check: of those with the gravest status, the one with the
  /// worst figure. Null if none has a figure.
  const Record* worst = nullptr;
  /// The one with the best figure. Null where the GPUs' figures read the same.
  const Record* best = nullptr;
  /// The GPU of `worst`; empty unless there is a `best`, or some GPU has no figure.
  std::string worst_gpu;
  /// It names the GPUs that it is about, unless that is all of them, or `worst_gpu`.
  std::string note;
};

/// In the order of the result.
std::vector<CheckSummary> summaries_of(const Result& result);

/// False for a check that was disturbed or cut short, whose figures would mislead.
bool shows_figures(const Record& record);

/// "3", or "0, 1" for a check across GPUs.
std::string gpus_text(const Record& record);

}  // namespace gpuvet
