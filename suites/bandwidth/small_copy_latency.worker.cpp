#include "harness/base/stopwatch.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {

void measure_small_copy_latency(Context& context) {
  constexpr std::size_t copy_bytes = 256;
  constexpr std::size_t bytes = kernels::granule_bytes;
  constexpr double microseconds_a_copy = 1e6 * copy_bytes / bytes;
  context.parameter("copy_bytes", copy_bytes);
  const Buffer on_device = Buffer::on_device(bytes);
  const Span host = context.device().pinned(bytes);
  const Stream& stream = context.stream();

  const auto measure = [&](const char* name, Span target, Span source) {
    auto seconds = context.sample(21, [&](std::uint32_t seed) {
      const Pattern pattern{.seed = seed};
      context.device().fill(source, pattern);
      context.device().fill(target, pattern.inverse());
      stream.wait();
      const Stopwatch watch;
      for (std::size_t offset = 0; offset < bytes; offset += copy_bytes) {
        stream.copy(target.part(offset, copy_bytes), source.part(offset, copy_bytes));
        stream.wait();
      }
      const double elapsed = watch.seconds();
      context.verifier().verify(target, pattern, std::string(name) + ", offset");
      return elapsed;
    });
    context.duration(name, microseconds_a_copy, std::move(seconds));
  };
  measure("to_device", on_device.span(), host);
  measure("to_host", host, on_device.span());
}

}  // namespace gpuvet::bandwidth
