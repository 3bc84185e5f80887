#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/memory/coverage.hpp"
#include "suites/memory_limit.hpp"

namespace gpuvet::memory {

Descriptor sweep() {
  return over_all_memory(
      {.purpose = "All free device memory holds what is written to it.",
       .method = "Writes and verifies four patterns: each word's own address, random data, and the "
                 "inverse of each. It is skipped if less than 75% of the memory is free, and "
                 "leaves up to 256 MiB free on a GPU with a display. Addresses are virtual; CUDA "
                 "does not show physical ones.",
       .level = Level::quick,
       .metrics = {{.name = "rate",
                    .unit = "GB/s",
                    .counts = "bytes written plus bytes verified",
                    .limit = memory_limit}}});
}

}  // namespace gpuvet::memory
