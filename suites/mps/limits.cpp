#include <fmt/format.h>

#include "suites/catalogue.hpp"

#ifdef GPUVET_WORKER
#include "suites/mps/private_mps.hpp"
#endif

namespace gpuvet::mps {
namespace {

constexpr int cap_percent = 25;

#ifdef GPUVET_WORKER
void measure_limits(Context& context) {
  const MpsDaemon daemon(usable_program(context));
  const std::size_t limit = context.fitting(2 * gib, 4);
  context.parameter("thread_percent", std::size_t{cap_percent});
  context.parameter("memory_limit_bytes", limit);
  Environment capped = daemon.client_environment();
  capped["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = std::to_string(cap_percent);
  capped["CUDA_MPS_PINNED_DEVICE_MEM_LIMIT"] =
      limit >= gib ? fmt::format("0={}G", limit / gib) : fmt::format("0={}MB", limit / mib);
  Group clients(context, {daemon.client_environment(), capped});
  require_attached(daemon, clients);

  const auto resident = [&](std::size_t client) {
    const Order fill{.action = Action::fill_gpu, .duration_ns = 2 * experiments::millisecond_ns};
    return static_cast<double>(clients.at(client).ask(fill).most_resident);
  };
  context.metric("threads", 100 * resident(1) / resident(0));
  const auto gets = [&](std::size_t client, std::size_t bytes) {
    return clients.at(client).ask({.action = Action::allocate, .bytes = bytes}).code == 0;
  };
  // The refusal means something only if a client without the limit gets as much.
  if (!gets(0, 2 * limit)) require(cudaErrorMemoryAllocation, "allocating without a limit");
  context.detail("allocated_within_limit", gets(1, limit / 8));
  context.detail("refused_beyond_limit", !gets(1, 2 * limit));
}
#endif

Findings assess_limits(const Evidence& evidence) {
  const Record& record = evidence.record;
  Strings broken;
  // The cap is rounded to whole pairs of SMs.
  const double rounding = std::min(25.0, 200.0 / evidence.gpu.sm_count);
  if (const double share = metric_value(record, "threads"); share > cap_percent + rounding) {
    broken.push_back(
        fmt::format("capped at {}%, a client filled {:.0f}% of the GPU", cap_percent, share));
  }
  if (!detail_of<bool>(record, "refused_beyond_limit"))
    broken.emplace_back("a client got twice its memory limit");
  if (!detail_of<bool>(record, "allocated_within_limit"))
    broken.emplace_back("a client was refused an eighth of its memory limit");
  if (broken.empty()) return {};
  return {
      finding("mps.limit_ignored", "MPS does not enforce a client's limits.", std::move(broken))};
}

}  // namespace

Descriptor limits() {
  return {.purpose = "MPS enforces the active-thread percentage and the memory limit.",
          .method =
              "A client capped at 25% and 2 GiB, and one without caps, each count the blocks that "
              "are resident at once, and allocate within and beyond the limit.",
          .kind = Kind::in_processes,
          .requirements = {.driver_cuda_version = "11.5", .compute_capability = 70},
          .metrics = {{.name = "threads",
                       .unit = "%",
                       .better = Better::none,
                       .counts = "the capped client's resident blocks, of the other's",
                       .assessed = true}},
          .assess = assess_limits,
          .note = [](const Evidence&) { return "of the GPU, under a cap of 25%"; },
          .measure = GPUVET_MEASURE(measure_limits)};
}

}  // namespace gpuvet::mps
