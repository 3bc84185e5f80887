#include "kernels/memory.hpp"
#include "suites/bandwidth/timed_write.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {

void measure_device_triad(Context& context) {
  const std::size_t bytes = context.fitting(2 * gib, 8);
  const Buffer a = Buffer::on_device(bytes);
  const Buffer b = Buffer::on_device(bytes);
  const Buffer c = Buffer::on_device(bytes);
  context.parameter("array_bytes", bytes);
  context.device().fill(b.span(), {.kind = PatternKind::floats, .seed = 1});
  context.device().fill(c.span(), {.kind = PatternKind::floats, .seed = 2});

  auto seconds = context.sample(21, [&](std::uint32_t) {
    return timed_write(context, a.span(), {.kind = PatternKind::triad, .seed = 1}, [&] {
      require(kernels::triad(a.span(), b.span(), c.span(), context.stream().get()), "the triad");
    });
  });
  context.rate("rate", 3 * static_cast<double>(bytes), std::move(seconds));
}

}  // namespace gpuvet::bandwidth
