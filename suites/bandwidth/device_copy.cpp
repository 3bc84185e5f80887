#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "kernels/memory.hpp"
#include "suites/bandwidth/timed_write.hpp"
#endif

namespace gpuvet::bandwidth {
namespace {

enum class Copier : std::uint8_t { kernel, driver };

#ifdef GPUVET_WORKER
template <Copier Who>
void measure_copy(Context& context) {
  const std::size_t bytes = context.fitting(2 * gib, 8);
  const Buffer source = Buffer::on_device(bytes);
  const Buffer target = Buffer::on_device(bytes);
  context.parameter("array_bytes", bytes);
  const Pattern pattern{.seed = 1};
  context.device().fill(source.span(), pattern);

  auto seconds = Context::sample(21, [&](std::uint32_t) {
    return timed_write(context, target.span(), pattern, [&] {
      if constexpr (Who == Copier::kernel) {
        require(kernels::copy(target.span(), source.span(), context.stream().get()), "copying");
      } else {
        context.stream().copy(target.span(), source.span());
      }
    });
  });
  context.rate("rate", 2 * static_cast<double>(bytes), std::move(seconds));
}
#endif

MetricSpec copy_rate() {
  return {.name = "rate",
          .unit = "GB/s",
          .counts = "bytes read plus bytes written",
          .limit = memory_limit};
}

}  // namespace

Descriptor device_copy() {
  return {.purpose = "How fast a kernel copies within device memory.",
          .method = "Copies up to 2 GiB of random data over its inverse, and verifies each copy.",
          .level = Level::quick,
          .metrics = {copy_rate()},
          .measure = GPUVET_MEASURE(measure_copy<Copier::kernel>)};
}

Descriptor device_memcpy() {
  return {.purpose = "How fast the driver copies within device memory.",
          .method = "As bandwidth.device_copy, with cudaMemcpyAsync in place of the kernel.",
          .metrics = {copy_rate()},
          .measure = GPUVET_MEASURE(measure_copy<Copier::driver>)};
}

}  // namespace gpuvet::bandwidth
