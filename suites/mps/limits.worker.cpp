#include "suites/mps/limits.hpp"

#include "suites/measurements.hpp"
#include "suites/mps/private_mps.hpp"

namespace gpuvet::mps {

void measure_limits(Context& context) {
  const MpsDaemon daemon(usable_program(context));
  const std::size_t limit = context.fitting(2 * gib, 4);
  context.parameter("thread_percent", std::size_t{cap_percent});
  context.parameter("memory_limit_bytes", limit);
  Environment capped = daemon.client_environment();
  capped["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = std::to_string(cap_percent);
  capped["CUDA_MPS_PINNED_DEVICE_MEM_LIMIT"] =
      limit >= gib ? fmt::format("0={}G", limit / gib) : fmt::format("0={}MB", limit / mib);
  Participants clients(context, {daemon.client_environment(), capped});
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

}  // namespace gpuvet::mps
