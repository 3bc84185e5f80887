#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/memory_limit.hpp"

#ifdef GPUVET_WORKER
#include "harness/worker/context.hpp"
#include "harness/worker/repetitions.hpp"
#include "kernels/memory.hpp"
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

/// With less, a pass would say too little about the GPU.
constexpr double least_free_share = 0.75;

/// The driver's page tables come out of the same memory, so the last pieces are small.
std::vector<Buffer> take_memory(std::size_t bytes) {
  constexpr std::size_t page = 2 * mib;
  std::vector<Buffer> buffers;
  for (std::size_t pages = bytes / page; pages > 0; pages = std::min(pages, bytes / page)) {
    Buffer buffer = Buffer::try_on_device(pages * page);
    if (buffer.span().bytes == 0) {
      pages -= std::max<std::size_t>(1, pages / 16);
      continue;
    }
    bytes -= buffer.span().bytes;
    buffers.push_back(std::move(buffer));
  }
  return buffers;
}

/// All is written before any is read, so two addresses that share a cell are caught.
double run_pass(Context& context, const std::vector<Buffer>& buffers, const Pass& pass) {
  const auto at = [&](Span span) {
    Pattern pattern = pass.pattern;
    pattern.origin = reinterpret_cast<std::uintptr_t>(span.data);
    return pattern;
  };
  Verifier& verifier = context.verifier();
  std::size_t bytes = 0;
  const double seconds = context.device().time([&] {
    for (const Buffer& each : buffers) context.device().fill(each.span(), at(each.span()));
    for (const Buffer& each : buffers) {
      require(kernels::verify(each.span(), at(each.span()), verifier.log(), context.stream().get()),
              "verifying memory");
      bytes += each.span().bytes;
    }
  });
  verifier.collect(bytes, fmt::format("{} pattern, address", pass.name));
  return seconds;
}

void measure_sweep(Context& context) {
  // The driver needs memory to load a kernel, so each is run once while there still is some.
  for (const Pass& pass : passes) run_pass(context, take_memory(2 * mib), pass);

  const MemoryInfo memory = device_memory();
  const auto total = static_cast<double>(memory.total);
  const auto needed = static_cast<std::size_t>(least_free_share * total);
  if (memory.free < needed) stop_for_lack_of_memory(needed);
  // A desktop that cannot allocate crashes.
  const std::size_t spared = context.gpu().watchdog ? std::min(256 * mib, memory.free / 16) : 0;
  std::vector<Buffer> buffers = take_memory(memory.free - spared);
  double bytes = 0;
  for (const Buffer& each : buffers) bytes += static_cast<double>(each.span().bytes);
  if (bytes + static_cast<double>(spared) < static_cast<double>(needed)) {
    buffers.clear();
    stop_for_lack_of_memory(needed);
  }

  context.parameter("passes", passes.size());
  context.detail("bytes_covered", static_cast<std::int64_t>(bytes));
  context.rate("rate", 2 * bytes, repeat(passes.size(), [&](int number) {
                 return run_pass(context, buffers, passes.at(static_cast<std::size_t>(number)));
               }));
  context.metric("covered", 100 * bytes / total);
  context.metric("covered_of_free", 100 * bytes / static_cast<double>(memory.free));
}
#endif

}  // namespace

Descriptor sweep() {
  return {
      .purpose = "All free device memory holds what is written to it.",
      .method =
          "Writes and verifies four patterns: each word's own address, random data, and the "
          "inverse of each. It skips with less than 75% of the memory free, and spares up to "
          "256 MiB on a GPU with a display. Addresses are virtual; CUDA shows no physical ones.",
      .level = Level::quick,
      .requirements = {.inapplicable =
                           [](const Gpu& gpu) {
                             return gpu.integrated ? "The GPU's memory is the host's." : "";
                           }},
      .metrics = {{.name = "rate",
                   .unit = "GB/s",
                   .counts = "bytes written plus bytes verified",
                   .limit = memory_limit},
                  {.name = "covered", .unit = "%", .counts = "of the GPU's memory"},
                  {.name = "covered_of_free", .unit = "%", .counts = "of what was free"}},
      .note =
          [](const Evidence& seen) {
            return fmt::format("{:.1f}% of the memory covered",
                               metric_value(seen.record, "covered"));
          },
      .measure = GPUVET_MEASURE(measure_sweep)};
}

}  // namespace gpuvet::memory
