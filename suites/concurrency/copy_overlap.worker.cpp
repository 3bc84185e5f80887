#include "suites/concurrency/traced_launches.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {
namespace {

/// The first and the last word of each target, and what the pattern will put there.
kernels::Watch watch_over(const std::array<Span, 2>& targets, Pattern pattern) {
  kernels::Watch watch{.duration_ns = 100 * millisecond_ns};
  for (unsigned place = 0; place < kernels::Watch::places; ++place) {
    const Span target = targets.at(place / 2);
    const std::size_t element = place % 2 == 0 ? 0 : (target.bytes / sizeof(uint4)) - 1;
    watch.word[place] = &target.as<uint4>()[element].x;
    watch.awaited[place] = kernels::element_at(pattern.kind, pattern, element).x;
  }
  return watch;
}

}  // namespace

void measure_copy_overlap(Context& context) {
  const std::size_t bytes = context.fitting(32 * mib, 16);
  context.parameter("copy_bytes", bytes);
  Device& device = context.device();
  const Span host = device.pinned(2 * bytes);
  const Buffer on_device = Buffer::on_device(2 * bytes);
  const std::array sources{host.part(0, bytes), on_device.span().part(0, bytes)};
  const std::array targets{on_device.span().part(bytes, bytes), host.part(bytes, bytes)};
  const std::array<Stream, 2> streams;
  const DeviceValue<kernels::WatchTimes> watched(context.stream());

  int seen_copies = 0;
  double overlap = 0;
  for (std::uint32_t seed = 0; seed < 3; ++seed) {
    const Pattern pattern{.seed = seed};
    for (const Span source : sources) device.fill(source, pattern);
    for (const Span target : targets) device.fill(target, pattern.inverse());
    context.stream().wait();
    require(kernels::watch(watch_over(targets, pattern), watched.get(), context.stream().get()),
            "watching");
    for (std::size_t i = 0; i < 2; ++i) streams.at(i).copy(targets.at(i), sources.at(i));
    for (const Stream& stream : streams) context.stream().wait_for(stream.get());
    const kernels::WatchTimes times = watched.read();
    const std::uint64_t in_start = times.time_ns[0];
    const std::uint64_t in_end = times.time_ns[1];
    const std::uint64_t out_start = times.time_ns[2];
    const std::uint64_t out_end = times.time_ns[3];
    for (const Span target : targets) context.verifier().verify(target, pattern, "target offset");

    // A copy that was over before the kernel began would be seen to take no time.
    const auto was_seen = [](std::uint64_t start, std::uint64_t end) {
      return start > 0 && end > start + 5000;
    };
    const int seen = static_cast<int>(was_seen(in_start, in_end)) +
                     static_cast<int>(was_seen(out_start, out_end));
    seen_copies = std::max(seen_copies, seen);
    const auto both_ns =
        static_cast<std::int64_t>(std::min(in_end, out_end) - std::max(in_start, out_start));
    if (seen < 2) continue;
    overlap = std::max(overlap,
                       static_cast<double>(both_ns) /
                           static_cast<double>(std::min(in_end - in_start, out_end - out_start)));
  }
  context.metric("with_kernel", seen_copies);
  context.metric("with_each_other", 100 * overlap);
}

}  // namespace gpuvet::concurrency
