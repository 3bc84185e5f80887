#include <thread>

#include "harness/base/stopwatch.hpp"
#include "harness/node/rdma_counters.hpp"
#include "harness/worker/device/stopped.hpp"
#include "harness/worker/numa.hpp"
#include "harness/worker/rdma/signals.hpp"
#include "harness/worker/rdma/test_memory.hpp"
#include "suites/measurements.hpp"
#include "suites/network/bursts.hpp"

namespace gpuvet::network {
namespace {

int own_gid_index(const InfinibandPort& port) {
  if (!port.ethernet) return 0;
  if (const auto kind = best_gid_kind(port)) return gid_of(port, *kind).value_or(0);
  throw Stopped({.code = "network.no_device",
                 .summary = "Needs a RoCE v2 GID.",
                 .evidence = {port.name + " shows no such GID to this process"}});
}

/// Another's traffic would lower the figure, and be slowed by the test.
void require_idle(const InfinibandPort& port) {
  constexpr double seconds = 0.02;
  constexpr double most_share = 0.05;
  const Stopwatch watch;
  const std::int64_t before = bytes_carried(Root(), port);
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const double gigabits =
      8e-9 * static_cast<double>(bytes_carried(Root(), port) - before) / watch.seconds();
  if (port.gigabits == 0 || gigabits <= most_share * port.gigabits) return;
  throw Stopped({.code = "network.busy",
                 .summary = "The RDMA ports are in use by other traffic.",
                 .evidence = {port.name + " carried " + amount_text(gigabits, "Gb/s")}});
}

double loopback_rate(Context& context, const InfinibandPort& port, const Device* device) {
  constexpr int bursts = 5;
  const std::uint32_t seed = context.fresh_seed();
  const std::size_t most_bytes = burst_bytes(context);
  const rdma::Adapter adapter(port);
  require_idle(port);
  const rdma::Signals signals(adapter);
  rdma::TestMemory memory(adapter, device, most_bytes, seed);
  memory.spoil(most_bytes, seed);
  rdma::QueuePairs queues(adapter, own_gid_index(port), rdma::QueuePairs::for_bandwidth,
                          patience_of(context));
  queues.connect(queues.endpoint(), context.network());
  return rate_of_bursts(context, most_bytes, bursts, [&](std::size_t bytes) {
    const double seconds = queues.write(memory.source(), memory.target(), bytes);
    queues.flush(signals.local(rdma::Signal::scratch), memory.target());
    const Verification seen = memory.verify(bytes, seed, port.name);
    context.verified(seen.bytes, seen.wrong, seen.examples);
    return seconds;
  });
}

void measure_each_port(Context& context, const Device* device) {
  std::vector<double> rates;
  for (const InfinibandPort& port : context.ports()) {
    Transfer transfer{.port = port.name};
    double& rate = device == nullptr ? transfer.rate : transfer.gpu_rate;
    const auto measure = [&] {
      transfer.stop = attempt(port.name, [&] { rate = loopback_rate(context, port, device); });
    };
    if (device != nullptr) {
      measure();
    } else {
      // A thread's binding cannot be widened again, so each adapter gets a thread of its own.
      std::jthread([&] {
        bind_to_numa_node(port.numa_node, port.local_cpus);
        measure();
      }).join();
    }
    // A fault of the GPU spoils the context, and so the worker.
    if (transfer.stop && category_of(transfer.stop->code) != "network")
      throw Stopped(*transfer.stop);
    if (!transfer.stop) rates.push_back(rate);
    context.add_transfer(std::move(transfer));
  }
  context.parameter("bytes", burst_bytes(context));
  if (!rates.empty()) context.metric("rate", std::ranges::min(rates));
}

}  // namespace

void measure_loopback(Context& context) {
  measure_each_port(context, nullptr);
}

void measure_gpu_loopback(Context& context) {
  measure_each_port(context, &context.device());
}

}  // namespace gpuvet::network
