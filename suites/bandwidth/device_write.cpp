#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "suites/bandwidth/timed_write.hpp"
#endif

namespace gpuvet::bandwidth {

#ifdef GPUVET_WORKER
namespace {

void measure_device_write(Context& context) {
  const Buffer buffer = Buffer::on_device(context.fitting(8 * gib, 8));
  const Span array = buffer.span();
  context.parameter("array_bytes", array.bytes);
  auto seconds = Context::sample(11, [&](std::uint32_t seed) {
    const Pattern pattern{.seed = seed};
    return timed_write(context, array, pattern, [&] { context.device().fill(array, pattern); });
  });
  context.rate("rate", static_cast<double>(array.bytes), std::move(seconds));
}

}  // namespace
#endif

Descriptor device_write() {
  return {.purpose = "How fast a kernel writes device memory.",
          .method =
              "Writes up to 8 GiB of new random data over its inverse, and verifies it afterwards.",
          .level = Level::quick,
          .metrics =
              {{.name = "rate", .unit = "GB/s", .counts = "bytes written", .limit = memory_limit}},
          .measure = GPUVET_MEASURE(measure_device_write)};
}

}  // namespace gpuvet::bandwidth
