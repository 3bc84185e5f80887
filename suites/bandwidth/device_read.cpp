#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "harness/worker/context.hpp"
#include "kernels/memory.hpp"
#endif

namespace gpuvet::bandwidth {

#ifdef GPUVET_WORKER
namespace {

void measure_device_read(Context& context) {
  const Buffer buffer = Buffer::on_device(context.fitting(16 * gib, 4));
  const Span array = buffer.span();
  context.parameter("array_bytes", array.bytes);
  const Pattern pattern{.seed = 1};
  context.device().fill(array, pattern);

  Verifier& verifier = context.verifier();
  auto seconds = Context::sample(11, [&](std::uint32_t) {
    const double elapsed = context.device().time([&] {
      require(kernels::verify(array, pattern, verifier.log(), context.stream().get()), "reading");
    });
    verifier.collect(array.bytes, "offset");
    return elapsed;
  });
  context.rate("rate", static_cast<double>(array.bytes), std::move(seconds));
}

}  // namespace
#endif

Descriptor device_read() {
  return {
      .purpose = "How fast a kernel reads device memory.",
      .method = "Reads up to 16 GiB of random data, and compares every word in the timed kernel.",
      .level = Level::quick,
      .metrics = {{.name = "rate", .unit = "GB/s", .counts = "bytes read", .limit = memory_limit}},
      .measure = GPUVET_MEASURE(measure_device_read)};
}

}  // namespace gpuvet::bandwidth
