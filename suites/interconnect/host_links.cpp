#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/interconnect/topology.hpp"

namespace gpuvet::interconnect {
namespace {

/// Below this share of its rate alone, a GPU shares its way to the host.
constexpr double unshared_percent = 75;
/// The host's memory holds many GPUs back too, but not to a third of their due.
constexpr double least_share_of_due = 1.0 / 3;

double kept_percent(const Record& record, const std::string& direction) {
  const double alone = metric_value(record, direction + "_alone");
  return alone > 0 ? 100 * metric_value(record, direction + "_together") / alone : 0;
}

Findings assess_host_links(const Evidence& evidence) {
  const Record& record = evidence.record;
  const double kept = std::min(kept_percent(record, "to_device"), kept_percent(record, "to_host"));
  if (kept >= unshared_percent) return {};
  Strings lines{fmt::format(
      "with all GPUs copying, GPU {} keeps {:.0f}% of its rate to the device and {:.0f}% to the "
      "host",
      evidence.gpu.index, kept_percent(record, "to_device"), kept_percent(record, "to_host"))};
  Strings partners;
  for (const Record* each : measured_records(evidence.result, record.id)) {
    const Gpu& other = *gpu_of(evidence.result, *each);
    if (other.index != evidence.gpu.index && shared_ports(evidence.gpu, other) > 0)
      partners.push_back(fmt::format("GPU {}", other.index));
  }
  if (!partners.empty()) {
    lines.push_back(fmt::format("GPU {} shares a PCIe switch with {}", evidence.gpu.index,
                                join(partners, ", ")));
  }
  const auto numa_error = detail_of<std::string>(record, "numa_error");
  if (!numa_error.empty()) lines.push_back(numa_error);
  const double due_percent = 100.0 / static_cast<double>(partners.size() + 1);
  if (slot_is_visible(evidence.gpu) && kept < least_share_of_due * due_percent) {
    return {finding("link.contended",
                    "Host copies slow down when all GPUs copy at once, by more than shared PCIe "
                    "switches explain.",
                    lines)};
  }
  return {finding("link.shared",
                  partners.empty()
                      ? "The GPUs share a path to the host, or host memory bandwidth is the limit."
                      : "GPUs share a PCIe switch's link to the host.",
                  lines)};
}

}  // namespace

Descriptor host_links() {
  const auto rate = [](const char* name, const char* counts) {
    return MetricSpec{.name = name, .unit = "GB/s", .counts = counts, .assessed = true};
  };
  return across_gpus(
      {.purpose = "The bandwidth of each GPU's host link while all GPUs copy at once.",
       .method =
           "Copies 128 MiB of pinned memory on each GPU's own NUMA node to the host and back, "
           "first on each GPU alone and then on all at once, and verifies it.",
       .metrics = {rate("to_device_together", "bytes copied to this GPU, while all GPUs copy"),
                   rate("to_host_together", "bytes copied from this GPU, while all GPUs copy"),
                   rate("to_device_alone", "bytes copied to this GPU, while no other copies"),
                   rate("to_host_alone", "bytes copied from this GPU, while no other copies")},
       .assess = assess_host_links,
       .note = [](const Evidence& seen) {
         return fmt::format("{:.0f}% of its rate when copying alone",
                            kept_percent(seen.record, "to_device"));
       }});
}

}  // namespace gpuvet::interconnect
