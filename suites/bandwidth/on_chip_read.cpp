#include "suites/catalogue.hpp"
#include "suites/sm_limit.hpp"

#ifdef GPUVET_WORKER
#include "harness/worker/context.hpp"
#include "kernels/on_chip.hpp"
#endif

namespace gpuvet::bandwidth {
namespace {

#ifdef GPUVET_WORKER
void measure_rereads(Context& context, decltype(kernels::reread_l2)& reread, std::size_t blocks,
                     unsigned rounds) {
  const Buffer buffer = Buffer::on_device(blocks * kernels::granule_bytes);
  const std::size_t bytes_read = buffer.span().bytes * rounds;
  context.parameter("array_bytes", buffer.span().bytes);
  context.parameter("rounds", std::size_t{rounds});
  Verifier& verifier = context.verifier();
  auto seconds = Context::sample(11, [&](std::uint32_t seed) {
    const Pattern pattern{.seed = seed};
    context.device().fill(buffer.span(), pattern);
    const double elapsed = context.device().time([&] {
      require(reread(buffer.span(), pattern, rounds, verifier.log(), context.stream().get()),
              "reading");
    });
    verifier.collect(bytes_read, "offset");
    return elapsed;
  });
  context.rate("rate", static_cast<double>(bytes_read), std::move(seconds));
}

void measure_l2(Context& context) {
  // Two blocks on each SM, or fewer where those would fill more than half of L2.
  const auto sms = static_cast<std::size_t>(context.gpu().sm_count);
  const std::size_t fit = context.gpu().l2_bytes / 2 / kernels::granule_bytes;
  const std::size_t blocks = fit >= 2 * sms ? 2 * sms : std::clamp<std::size_t>(fit, 1, sms);
  measure_rereads(context, kernels::reread_l2, blocks, 1024);
}

void measure_shared(Context& context) {
  measure_rereads(context, kernels::reread_shared,
                  2 * static_cast<std::size_t>(context.gpu().sm_count), 8192);
}
#endif

std::optional<Limit> shared_memory_limit(const Evidence& evidence) {
  // 32 banks of 4 bytes. Turing serves them in two clocks.
  Limit limit = sm_limit(evidence, capability(evidence.gpu) == 75 ? 64 : 128, 1e9);
  limit.confirmed = capability(evidence.gpu) == 80 || capability(evidence.gpu) == 90;
  return limit;
}

}  // namespace

Descriptor l2_read() {
  return {.purpose = "How fast the SMs read from the L2 cache.",
          .method =
              "Each block reads its own 32 KiB 1,024 times past L1, and compares every read. "
              "NVIDIA publishes no limit.",
          .metrics = {{.name = "rate", .unit = "GB/s", .counts = "bytes read"}},
          .measure = GPUVET_MEASURE(measure_l2)};
}

Descriptor shared_read() {
  return {.purpose = "How fast the SMs read their shared memory.",
          .method = "Two blocks on each SM read 32 KiB 8,192 times, and compare every read.",
          .metrics = {{.name = "rate",
                       .unit = "GB/s",
                       .counts = "bytes read, by all SMs together",
                       .limit = shared_memory_limit}},
          .measure = GPUVET_MEASURE(measure_shared)};
}

}  // namespace gpuvet::bandwidth
