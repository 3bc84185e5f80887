#include "suites/bandwidth/timed_write.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {

void measure_device_write(Context& context) {
  const Buffer buffer = Buffer::on_device(context.fitting(8 * gib, 8));
  const Span array = buffer.span();
  context.parameter("array_bytes", array.bytes);
  auto seconds = context.sample(11, [&](std::uint32_t seed) {
    const Pattern pattern{.seed = seed};
    return timed_write(context, array, pattern, [&] { context.device().fill(array, pattern); });
  });
  context.rate("rate", static_cast<double>(array.bytes), std::move(seconds));
}

}  // namespace gpuvet::bandwidth
