#pragma once

#include "harness/worker/context.hpp"

namespace gpuvet {

#define GPUVET_CHECK(category, name)     \
  namespace category {                   \
  void measure_##name(Context& context); \
  }
#define GPUVET_PASSIVE_CHECK(category, name)
#include "suites/checks.inc"
#undef GPUVET_PASSIVE_CHECK
#undef GPUVET_CHECK

/// Null for a check that is passive or unknown.
Measure find_measurement(const std::string& id);

}  // namespace gpuvet
