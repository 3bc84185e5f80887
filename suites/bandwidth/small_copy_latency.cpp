#include "suites/catalogue.hpp"

#ifdef GPUVET_WORKER
#include "harness/util/stopwatch.hpp"
#include "harness/worker/context.hpp"
#endif

namespace gpuvet::bandwidth {

#ifdef GPUVET_WORKER
namespace {

void measure_small_copies(Context& context) {
  constexpr std::size_t copy_bytes = 256;
  constexpr std::size_t bytes = kernels::granule_bytes;
  constexpr double microseconds_a_copy = 1e6 * copy_bytes / bytes;
  context.parameter("copy_bytes", copy_bytes);
  const Buffer on_device = Buffer::on_device(bytes);
  const Span host = context.device().pinned(bytes);
  const Stream& stream = context.stream();

  const auto measure = [&](const char* name, Span target, Span source) {
    auto seconds = Context::sample(21, [&](std::uint32_t seed) {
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

}  // namespace
#endif

Descriptor small_copy_latency() {
  const auto latency = [](const char* name) {
    return MetricSpec{.name = name,
                      .unit = "us",
                      .better = Better::lower,
                      .counts = "host time from the call until the copy is seen to be done"};
  };
  return {.purpose = "How long the host waits for a small copy.",
          .method = "Copies 256 pinned bytes and waits, 128 times a sample, and verifies them all.",
          .kind = Kind::on_host_link,
          .metrics = {latency("to_device"), latency("to_host")},
          .note =
              [](const Evidence& seen) {
                return "to the device; " + figure_text(metric_value(seen.record, "to_host")) +
                       " to the host";
              },
          .measure = GPUVET_MEASURE(measure_small_copies)};
}

}  // namespace gpuvet::bandwidth
