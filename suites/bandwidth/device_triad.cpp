#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "kernels/memory.hpp"
#include "suites/bandwidth/timed_write.hpp"
#endif

namespace gpuvet::bandwidth {

#ifdef GPUVET_WORKER
namespace {

void measure_device_triad(Context& context) {
  const std::size_t bytes = context.fitting(2 * gib, 8);
  const Buffer a = Buffer::on_device(bytes);
  const Buffer b = Buffer::on_device(bytes);
  const Buffer c = Buffer::on_device(bytes);
  context.parameter("array_bytes", bytes);
  context.device().fill(b.span(), {.kind = PatternKind::floats, .seed = 1});
  context.device().fill(c.span(), {.kind = PatternKind::floats, .seed = 2});

  auto seconds = Context::sample(21, [&](std::uint32_t) {
    return timed_write(context, a.span(), {.kind = PatternKind::triad, .seed = 1}, [&] {
      require(kernels::triad(a.span(), b.span(), c.span(), context.stream().get()), "the triad");
    });
  });
  context.rate("rate", 3 * static_cast<double>(bytes), std::move(seconds));
}

}  // namespace
#endif

Descriptor device_triad() {
  return {.purpose = "STREAM's triad in device memory.",
          .method =
              "Computes a = b + 3c on arrays of up to 2 GiB of random floats, and verifies every "
              "result bit for bit.",
          .metrics = {{.name = "rate",
                       .unit = "GB/s",
                       .counts = "two arrays read and one written",
                       .limit = memory_limit}},
          .measure = GPUVET_MEASURE(measure_device_triad)};
}

}  // namespace gpuvet::bandwidth
