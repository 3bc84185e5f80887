#include "suites/catalogue.hpp"
#include "suites/sm_limit.hpp"

namespace gpuvet::bandwidth {
namespace {

std::optional<Limit> shared_memory_limit(const Evidence& evidence) {
  // 32 banks of 4 bytes. Turing serves them in two clocks.
  Limit limit = sm_limit(evidence, capability(evidence.gpu) == 75 ? 64 : 128, 1e9);
  limit.confirmed = capability(evidence.gpu) == 80 || capability(evidence.gpu) == 90;
  return limit;
}

}  // namespace

Descriptor l2_read() {
  return {.purpose = "How fast the SMs read from the L2 cache.",
          .method =
              "Each block reads its own 32 KiB 1,024 times, bypassing L1, and verifies every read. "
              "NVIDIA publishes no peak rate.",
          .metrics = {{.name = "rate", .unit = "GB/s", .counts = "bytes read"}}};
}

Descriptor shared_read() {
  return {.purpose = "How fast the SMs read their shared memory.",
          .method = "Two blocks on each SM read 32 KiB 8,192 times, and verify every read.",
          .metrics = {{.name = "rate",
                       .unit = "GB/s",
                       .counts = "bytes read, by all SMs together",
                       .limit = shared_memory_limit}}};
}

}  // namespace gpuvet::bandwidth
