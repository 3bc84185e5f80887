#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

#define GPUVET_CHECK(category, name) \
  namespace category {               \
  Descriptor name();                 \
  }
#define GPUVET_PASSIVE_CHECK GPUVET_CHECK
#include "suites/checks.inc"
#undef GPUVET_PASSIVE_CHECK
#undef GPUVET_CHECK

Catalogue catalogue();

}  // namespace gpuvet
