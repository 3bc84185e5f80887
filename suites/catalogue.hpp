#pragma once

#include "harness/check/descriptor.hpp"

namespace gpuvet {

#define GPUVET_CHECK(category, name) \
  namespace category {               \
  Descriptor name();                 \
  }
#include "suites/checks.inc"
#undef GPUVET_CHECK

Catalogue catalogue();

}  // namespace gpuvet
