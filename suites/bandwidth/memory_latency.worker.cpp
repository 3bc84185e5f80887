#include <bit>

#include "kernels/chase.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {
namespace {

/// Each sample goes on from where the last ended, so a long chain is never in the cache.
void measure_chain(Context& context, const std::string& name, Span chain, unsigned hops) {
  const Stream& stream = context.stream();
  context.parameter(name + "_bytes", chain.bytes);
  require(kernels::build_chain(chain, stream.get()), "building a chain");
  const DeviceValue<std::uint32_t> position(stream);
  std::uint32_t found = 0;
  auto seconds = context.sample(9, [&](std::uint32_t) {
    const double elapsed = context.device().time([&] {
      require(kernels::chase(chain, hops, position.get(), stream.get()), "following a chain");
    });
    std::uint32_t expected = found;
    for (unsigned hop = 0; hop < hops; ++hop) {
      expected = kernels::next_link(expected, kernels::link_count(chain));
    }
    found = position.read();
    std::vector<WrongValue> wrong;
    if (found != expected) {
      wrong.push_back({.place = "the end of the chain in " + name,
                       .expected = std::to_string(expected),
                       .found = std::to_string(found)});
    }
    context.verified(hops * sizeof found, wrong.size(), wrong);
    return elapsed;
  });
  context.duration(name, 1e9 / hops, std::move(seconds));
}

}  // namespace

void measure_memory_latency(Context& context) {
  const Buffer buffer = Buffer::on_device(context.fitting(gib, 8));
  measure_chain(context, "device_memory", buffer.span(), 4096);
  // The warm-up walks this chain whole, which brings it into the cache. Its odd length keeps a
  // chase that never ran from ending in the right place.
  const Span cached = buffer.span().part(
      0, std::clamp(std::bit_floor(context.gpu().l2_bytes / 4), kernels::granule_bytes, mib));
  measure_chain(context, "l2", cached, kernels::link_count(cached) + 1);
  measure_chain(context, "host_memory", context.device().pinned(context.fitting(64 * mib, 8)),
                1024);
}

}  // namespace gpuvet::bandwidth
