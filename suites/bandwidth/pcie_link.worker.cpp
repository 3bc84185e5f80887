#include "suites/bandwidth/link.hpp"
#include "suites/bandwidth/transfers.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::bandwidth {

void measure_pcie_link(Context& context) {
  Device& device = context.device();
  // All that the copies will need is pinned now, so that it is pinned once.
  const Span pinned = device.pinned(context.fitting(pinned_copy_bytes, 8));
  const std::size_t bytes = pinned.bytes / 2;
  const Span host = pinned.part(0, bytes);
  const Buffer buffer = Buffer::on_device(bytes);
  const Pattern pattern{.seed = 1};
  device.fill(host, pattern);

  // A link that is slow to wake gets up to a second. It is read while a copy is under way.
  const PciPort supported = supported_link(context.gpu());
  PciPort seen;
  double fastest = 0;
  double loaded = 0;
  for (int round = 0; round < 200 && loaded < 1; ++round) {
    device.fill(buffer.span(), pattern.inverse());
    const double seconds =
        context.timed_on_gpu([&] { context.stream().copy(buffer.span(), host); });
    context.verifier().verify(buffer.span(), pattern, "target offset");
    fastest = std::max(fastest, static_cast<double>(bytes) / seconds / 1e9);
    loaded += seconds;
    context.stream().copy(buffer.span(), host);
    const std::vector<PciPort> links = context.conditions().links;
    if (!links.empty()) seen = links.front();
    if (round >= 2 && seen.generation >= supported.generation && seen.width >= supported.width) {
      break;
    }
  }
  context.stream().wait();
  if (seen.generation == 0 || seen.width == 0) {
    throw Stopped({.code = "link.unreadable",
                   .summary = "Neither NVML nor sysfs reports the state of the PCIe link."});
  }
  context.metric("width", seen.width);
  context.metric("generation", seen.generation);
  context.metric("load", fastest);
}

}  // namespace gpuvet::bandwidth
