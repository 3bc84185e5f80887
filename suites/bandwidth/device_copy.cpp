#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

namespace gpuvet::bandwidth {
namespace {

MetricSpec copy_rate() {
  return {.name = "rate",
          .unit = "GB/s",
          .counts = "bytes read plus bytes written",
          .limit = memory_limit};
}

}  // namespace

Descriptor device_copy() {
  return {.purpose = "How fast a kernel copies within device memory.",
          .method =
              "Copies up to 2 GiB of random data into a buffer that holds the inverted data, and "
              "verifies each copy.",
          .version = 2,
          .also_judges = {1},
          .level = Level::quick,
          .metrics = {copy_rate()}};
}

Descriptor device_memcpy() {
  return {.purpose = "How fast the driver copies within device memory.",
          .method = "As bandwidth.device_copy, with cudaMemcpyAsync in place of the kernel.",
          .metrics = {copy_rate()}};
}

}  // namespace gpuvet::bandwidth
