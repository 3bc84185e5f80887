#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/memory/coverage.hpp"
#include "suites/memory_limit.hpp"
#include "suites/stress/rules.hpp"

/// Device memory for minutes on end.
namespace gpuvet::stress {

Descriptor memory_load() {
  return held(
      {.purpose = "Device memory stays correct and fast under full load.",
       .method = "Writes up to 16 GiB of new random data, copies it and verifies the copy, over "
                 "and over.",
       .duration_weight = 15,
       .injects = {"memory-bit-flip"},
       .metrics = {{.name = "rate",
                    .unit = "GB/s",
                    .counts = "bytes read plus bytes written",
                    .limit = memory_limit}}},
      Load::steady);
}

Descriptor moving_inversion() {
  return held(memory::over_all_memory(
                  {.purpose = "Writing one cell of device memory disturbs no other.",
                   .method = "Fills all free memory, then verifies and inverts it in ascending and "
                             "then descending address order, and verifies it again. The patterns "
                             "are zeros, stripes, a walking bit and random data.",
                   .duration_weight = 15,
                   .metrics = {{.name = "rate",
                                .unit = "GB/s",
                                .counts = "bytes read plus bytes written",
                                .limit = memory_limit}}}),
              Load::steady);
}

Descriptor retention() {
  return held(memory::over_all_memory(
                  {.purpose = "Device memory retains data while it is idle.",
                   .method = "Fills all free memory with random data, leaves it for half of the "
                             "time and verifies it. Then the same with the inverse.",
                   .duration_weight = 10,
                   .metrics = {{.name = "held",
                                .unit = "s",
                                .better = Better::none,
                                .counts = "how long each pattern was left untouched"}}}),
              Load::varying);
}

}  // namespace gpuvet::stress
