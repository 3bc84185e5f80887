#pragma once

#include <list>

#include "harness/model/result/result.hpp"

namespace gpuvet {

struct Cause {
  Finding finding;
  /// Null for the run's own findings.
  const Record* record = nullptr;
  Strings also_affects;
  /// Those on which the same check found the same.
  std::vector<int> more_gpus;
};

/// Each cause once, the worst first.
std::list<Cause> causes_of(const Result& result);

}  // namespace gpuvet
