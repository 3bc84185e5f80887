#include "suites/measurements.hpp"
#include "suites/memory/all_memory.hpp"

namespace gpuvet::memory {
namespace {

struct Pass {
  const char* name;
  Pattern pattern;
};

/// Each pattern is followed by its inverse, so every bit is held at 0 and at 1, twice.
constexpr std::array<Pass, 4> passes{{
    {.name = "address", .pattern = {.kind = PatternKind::address}},
    {.name = "inverted address", .pattern = {.kind = PatternKind::address, .inverted = true}},
    {.name = "random", .pattern = {.seed = 1}},
    {.name = "inverted random", .pattern = {.seed = 1, .inverted = true}},
}};

}  // namespace

void measure_sweep(Context& context) {
  AllMemory all(context);
  context.parameter("passes", passes.size());
  context.rate("rate", 2 * all.bytes(), context.repeat(passes.size(), [&](int number) {
    const Pass& pass = passes.at(static_cast<std::size_t>(number));
    const double seconds = context.device().time([&] {
      all.fill(pass.pattern);
      all.verify(pass.pattern);
    });
    all.collect(fmt::format("{} pattern", pass.name));
    return seconds;
  }));
}

}  // namespace gpuvet::memory
