#include "kernels/memory.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {
namespace {

/// Faults that end the check.
void inject_stop(Context& context) {
  cudaStream_t stream = context.stream().get();
  if (context.is_to_inject("hang")) {
    context.injected("a kernel that does not end");
    // It does end at last, should the worker somehow outlive its deadline.
    const auto nanoseconds = static_cast<std::uint64_t>(3e9 * context.hang_seconds());
    require(kernels::spin(nanoseconds, nullptr, stream), "injecting a fault");
  } else if (context.is_to_inject("crash")) {
    context.injected("a kernel that writes to address 0");
    require(kernels::flip_bits(nullptr, 1, stream), "injecting a fault");
  }
}

/// Another stream reads half as much again, while the timed read runs.
void read_with_rival(Context& context, Span array, Pattern pattern) {
  cudaStream_t own = context.stream().get();
  cudaStream_t competing = context.device().second_stream().get();
  Event().fork_and_join(own, competing, [&] {
    require(kernels::verify(array.part(0, array.bytes / 2), pattern, context.verifier().log(),
                            competing),
            "reading");
    require(kernels::verify(array, pattern, context.verifier().log(), own), "reading");
  });
}

}  // namespace

void measure_device_read(Context& context) {
  const Buffer buffer = Buffer::on_device(context.fitting(16 * gib, 4));
  const Span array = buffer.span();
  context.parameter("array_bytes", array.bytes);
  const Pattern pattern{.seed = 1};
  context.device().fill(array, pattern);

  inject_stop(context);
  const bool contended = context.is_to_inject("slow-memory");
  if (contended) context.injected("a second kernel that competes for memory bandwidth");

  Verifier& verifier = context.verifier();
  auto seconds = context.sample(11, [&](std::uint32_t) {
    const double elapsed = context.device().time([&] {
      if (contended) {
        read_with_rival(context, array, pattern);
      } else {
        require(kernels::verify(array, pattern, verifier.log(), context.stream().get()), "reading");
      }
    });
    verifier.collect(array.bytes, "offset");
    return elapsed;
  });
  context.rate("rate", static_cast<double>(array.bytes), std::move(seconds));
}

}  // namespace gpuvet::bandwidth
