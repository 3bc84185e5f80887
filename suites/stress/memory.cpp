#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/memory/coverage.hpp"
#include "suites/memory_limit.hpp"
#include "suites/stress/rules.hpp"

#ifdef GPUVET_WORKER
#include "suites/memory/all_memory.hpp"
#endif

/// Device memory for minutes on end.
namespace gpuvet::stress {
namespace {

#ifdef GPUVET_WORKER
std::string pass_name(std::uint32_t pass, const Chronicle& chronicle) {
  return fmt::format("pass {}, {:.3f} s into the check", pass + 1, chronicle.seconds());
}

void hold_memory_load(Context& context) {
  const Buffer source = Buffer::on_device(context.fitting(16 * gib, 4));
  const Buffer target = Buffer::on_device(source.span().bytes);
  const std::size_t bytes = source.span().bytes;
  context.parameter("array_bytes", bytes);
  cudaStream_t stream = context.stream().get();
  Chronicle chronicle = context.start_chronicle();
  for (std::uint32_t pass = 0; !chronicle.is_over(); ++pass) {
    const Pattern pattern{.seed = pass};
    const double seconds = context.device().time([&] {
      context.device().fill(source.span(), pattern);
      require(kernels::copy(target.span(), source.span(), stream), "copying");
      if (context.is_to_inject("memory-bit-flip"))
        context.injected(fmt::format("offset {:#x}", context.inject_flip(target.span())));
      require(kernels::verify(target.span(), pattern, context.verifier().log(), stream), "reading");
    });
    context.verifier().collect(bytes, pass_name(pass, chronicle) + ", offset");
    chronicle.add(4e-9 * static_cast<double>(bytes), seconds);
  }
  context.metric("rate", chronicle.mean_rate());
}

/// Zeros, stripes, one bit that walks, and random data, in turn.
Pattern inversion_pattern(std::uint32_t pass) {
  const std::array words{0U, 0x55555555U, 1U << (pass / 4 % 32)};
  if (pass % 4 == words.size()) return {.seed = pass};
  return {.kind = PatternKind::solid, .seed = words.at(pass % 4)};
}

void hold_moving_inversion(Context& context) {
  memory::AllMemory all(context);
  Chronicle chronicle = context.start_chronicle();
  std::uint32_t pass = 0;
  for (; !chronicle.is_over(); ++pass) {
    const Pattern pattern = inversion_pattern(pass);
    const double seconds = context.device().time([&] {
      all.fill(pattern);
      all.invert(pattern, kernels::Sweep::upwards);
      all.invert(pattern.inverse(), kernels::Sweep::downwards);
      all.verify(pattern);
    });
    all.collect(pass_name(pass, chronicle));
    chronicle.add(6e-9 * all.bytes(), seconds);
  }
  context.detail("passes", std::int64_t{pass});
  context.metric("rate", chronicle.mean_rate());
}

void hold_retention(Context& context) {
  memory::AllMemory all(context);
  Chronicle chronicle = context.start_chronicle();
  const double seconds_each = chronicle.seconds_left() / 2;
  for (const bool inverted : {false, true}) {
    const Pattern pattern{.seed = 1, .inverted = inverted};
    all.fill(pattern);
    context.stream().wait();
    chronicle.rest(seconds_each);
    all.verify(pattern);
    all.collect(fmt::format("{} pattern after {:.1f} s", inverted ? "inverted random" : "random",
                            seconds_each));
  }
  context.metric("held", seconds_each);
}
#endif

}  // namespace

Descriptor memory_load() {
  return held(
      {.purpose = "Device memory stays right and fast under full traffic.",
       .method = "Writes up to 16 GiB of new random data, copies it and verifies the copy, over "
                 "and over.",
       .duration_weight = 15,
       .injects = {"memory-bit-flip"},
       .metrics = {{.name = "rate",
                    .unit = "GB/s",
                    .counts = "bytes read plus bytes written",
                    .limit = memory_limit}},
       .measure = GPUVET_MEASURE(hold_memory_load)},
      Load::steady);
}

Descriptor moving_inversion() {
  return held(
      memory::over_all_memory(
          {.purpose = "Writing one cell of device memory disturbs no other.",
           .method =
               "Fills all free memory, verifies and inverts it in a front that moves upwards, "
               "then downwards, and verifies it. The patterns are zeros, stripes, a walking "
               "bit and random data.",
           .duration_weight = 15,
           .metrics = {{.name = "rate",
                        .unit = "GB/s",
                        .counts = "bytes read plus bytes written",
                        .limit = memory_limit}},
           .measure = GPUVET_MEASURE(hold_moving_inversion)}),
      Load::steady);
}

Descriptor retention() {
  return held(memory::over_all_memory(
                  {.purpose = "Device memory keeps data that nothing touches.",
                   .method = "Fills all free memory with random data, leaves it for half of the "
                             "time and verifies it. Then the same with the inverse.",
                   .duration_weight = 10,
                   .metrics = {{.name = "held",
                                .unit = "s",
                                .better = Better::none,
                                .counts = "how long each pattern lay untouched"}},
                   .measure = GPUVET_MEASURE(hold_retention)}),
              Load::varying);
}

}  // namespace gpuvet::stress
