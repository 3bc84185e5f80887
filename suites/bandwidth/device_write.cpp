#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

namespace gpuvet::bandwidth {

Descriptor device_write() {
  return {.purpose = "How fast a kernel writes device memory.",
          .method =
              "Writes up to 8 GiB of new random data into a buffer that holds the inverted data, "
              "and verifies it afterwards.",
          .level = Level::quick,
          .metrics = {
              {.name = "rate", .unit = "GB/s", .counts = "bytes written", .limit = memory_limit}}};
}

}  // namespace gpuvet::bandwidth
