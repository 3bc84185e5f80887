#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/memory/coverage.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "harness/worker/repetitions.hpp"
#include "suites/memory/all_memory.hpp"
#endif

namespace gpuvet::memory {
namespace {

#ifdef GPUVET_WORKER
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

void measure_sweep(Context& context) {
  AllMemory all(context);
  context.parameter("passes", passes.size());
  context.rate("rate", 2 * all.bytes(), repeat(passes.size(), [&](int number) {
                 const Pass& pass = passes.at(static_cast<std::size_t>(number));
                 const double seconds = context.device().time([&] {
                   all.fill(pass.pattern);
                   all.verify(pass.pattern);
                 });
                 all.collect(fmt::format("{} pattern", pass.name));
                 return seconds;
               }));
}
#endif

}  // namespace

Descriptor sweep() {
  return over_all_memory(
      {.purpose = "All free device memory holds what is written to it.",
       .method =
           "Writes and verifies four patterns: each word's own address, random data, and the "
           "inverse of each. It skips with less than 75% of the memory free, and spares up to "
           "256 MiB on a GPU with a display. Addresses are virtual; CUDA shows no physical ones.",
       .level = Level::quick,
       .metrics = {{.name = "rate",
                    .unit = "GB/s",
                    .counts = "bytes written plus bytes verified",
                    .limit = memory_limit}},
       .measure = GPUVET_MEASURE(measure_sweep)});
}

}  // namespace gpuvet::memory
