#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

namespace gpuvet::bandwidth {

Descriptor device_triad() {
  return {.purpose = "Device memory bandwidth in the STREAM triad.",
          .method =
              "Computes a = b + 3c on arrays of up to 2 GiB of random floats, and verifies every "
              "result bit for bit.",
          .metrics = {{.name = "rate",
                       .unit = "GB/s",
                       .counts = "two arrays read and one written",
                       .limit = memory_limit}}};
}

}  // namespace gpuvet::bandwidth
