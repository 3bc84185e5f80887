#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

namespace gpuvet::bandwidth {

Descriptor device_read() {
  return {
      .purpose = "How fast a kernel reads device memory.",
      .method = "Reads up to 16 GiB of random data, and compares every word in the timed kernel.",
      .level = Level::quick,
      .injects = {"slow-memory", "hang", "crash"},
      .metrics = {{.name = "rate", .unit = "GB/s", .counts = "bytes read", .limit = memory_limit}}};
}

}  // namespace gpuvet::bandwidth
