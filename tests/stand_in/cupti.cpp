#include "suites/profiling/cupti_api.hpp"
#include "tests/stand_in/settings.hpp"

using gpuvet::profiling::cupti::Availability;
using gpuvet::profiling::cupti::Header;

// NOLINTBEGIN(readability-identifier-naming): CUPTI's names.
extern "C" int cuptiProfilerInitialize(Header* /*parameters*/) {
  return 0;
}

extern "C" int cuptiProfilerGetCounterAvailability(Availability* asked) {
  asked->bytes = 16;
  return asked->image == nullptr ? 0 : stand_in::number("cupti");
}
// NOLINTEND(readability-identifier-naming)
