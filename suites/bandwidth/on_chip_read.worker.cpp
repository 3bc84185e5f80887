#include "kernels/on_chip.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {
namespace {

void measure_rereads(Context& context, decltype(kernels::reread_l2)& reread, std::size_t blocks,
                     unsigned rounds) {
  const Buffer buffer = Buffer::on_device(blocks * kernels::granule_bytes);
  const std::size_t bytes_read = buffer.span().bytes * rounds;
  context.parameter("array_bytes", buffer.span().bytes);
  context.parameter("rounds", std::size_t{rounds});
  Verifier& verifier = context.verifier();
  auto seconds = context.sample(11, [&](std::uint32_t seed) {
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

}  // namespace

void measure_l2_read(Context& context) {
  // Two blocks on each SM, or fewer where those would fill more than half of L2.
  const auto sms = static_cast<std::size_t>(context.gpu().sm_count);
  const std::size_t fit = context.gpu().l2_bytes / 2 / kernels::granule_bytes;
  const std::size_t blocks = fit >= 2 * sms ? 2 * sms : std::clamp<std::size_t>(fit, 1, sms);
  measure_rereads(context, kernels::reread_l2, blocks, 1024);
}

void measure_shared_read(Context& context) {
  measure_rereads(context, kernels::reread_shared,
                  2 * static_cast<std::size_t>(context.gpu().sm_count), 8192);
}

}  // namespace gpuvet::bandwidth
