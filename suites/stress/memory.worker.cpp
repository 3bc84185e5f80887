#include "suites/measurements.hpp"
#include "suites/memory/all_memory.hpp"

namespace gpuvet::stress {
namespace {

std::string pass_name(std::uint32_t pass, const BurnInLog& burn_in) {
  return fmt::format("pass {}, {:.3f} s into the check", pass + 1, burn_in.seconds());
}

/// Zeros, stripes, one bit that walks, and random data, in turn.
Pattern inversion_pattern(std::uint32_t pass) {
  const std::array words{0U, 0x55555555U, 1U << (pass / 4 % 32)};
  if (pass % 4 == words.size()) return {.seed = pass};
  return {.kind = PatternKind::solid, .seed = words.at(pass % 4)};
}

}  // namespace

void measure_memory_load(Context& context) {
  const Buffer source = Buffer::on_device(context.fitting(16 * gib, 4));
  const Buffer target = Buffer::on_device(source.span().bytes);
  const std::size_t bytes = source.span().bytes;
  context.parameter("array_bytes", bytes);
  cudaStream_t stream = context.stream().get();
  BurnInLog burn_in = context.start_burn_in();
  for (std::uint32_t pass = 0; !burn_in.is_over(); ++pass) {
    const Pattern pattern{.seed = pass};
    const double seconds = context.timed_on_gpu([&] {
      context.device().fill(source.span(), pattern);
      require(kernels::copy(target.span(), source.span(), stream), "copying");
      if (context.is_to_inject("memory-bit-flip"))
        context.injected(fmt::format("offset {:#x}", context.inject_flip(target.span())));
      require(kernels::verify(target.span(), pattern, context.verifier().log(), stream), "reading");
    });
    context.verifier().collect(bytes, pass_name(pass, burn_in) + ", offset");
    burn_in.add(4e-9 * static_cast<double>(bytes), seconds);
  }
  context.metric("rate", burn_in.mean_rate());
}

void measure_moving_inversion(Context& context) {
  memory::AllMemory all(context);
  BurnInLog burn_in = context.start_burn_in();
  std::uint32_t pass = 0;
  for (; !burn_in.is_over(); ++pass) {
    const Pattern pattern = inversion_pattern(pass);
    const double seconds = context.timed_on_gpu([&] {
      all.fill(pattern);
      all.invert(pattern, kernels::Sweep::upwards);
      all.invert(pattern.inverse(), kernels::Sweep::downwards);
      all.verify(pattern);
    });
    all.collect(pass_name(pass, burn_in));
    burn_in.add(6e-9 * all.bytes(), seconds);
  }
  context.detail("passes", std::int64_t{pass});
  context.metric("rate", burn_in.mean_rate());
}

void measure_retention(Context& context) {
  memory::AllMemory all(context);
  BurnInLog burn_in = context.start_burn_in();
  const double seconds_each = burn_in.seconds_left() / 2;
  for (const bool inverted : {false, true}) {
    const Pattern pattern{.seed = 1, .inverted = inverted};
    all.fill(pattern);
    context.stream().wait();
    burn_in.rest(seconds_each);
    all.verify(pattern);
    all.collect(fmt::format("{} pattern after {:.1f} s", inverted ? "inverted random" : "random",
                            seconds_each));
  }
  context.metric("held", seconds_each);
}

}  // namespace gpuvet::stress
