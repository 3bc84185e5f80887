#include <future>

#include "harness/worker/numa.hpp"
#include "suites/interconnect/team.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::interconnect {
namespace {

/// Copies in one timing, so that GPUs that start a little apart still overlap.
constexpr int copies_a_timing = 4;

/// A thread of its own pins it, since binding to a NUMA node cannot be undone.
Buffer pinned_nearby(Context* gpu, std::size_t bytes) {
  return std::async(std::launch::async,
                    [=] {
                      const std::string error =
                          bind_to_numa_node(gpu->gpu().numa_node, gpu->gpu().local_cpus);
                      if (!error.empty()) gpu->detail("numa_error", error);
                      at(gpu);
                      return Buffer::pinned(bytes);
                    })
      .get();
}

struct HostLink {
  Buffer on_host;
  Buffer on_device;
  /// By metric.
  std::map<std::string, std::vector<double>> rates;
};

class HostLinks {
 public:
  HostLinks(const std::vector<Context*>& team, std::size_t bytes) {
    for (Context* gpu : team) {
      at(gpu).parameter("copy_bytes", bytes);
      gpu->parameter("gpus", team.size());
      links_[gpu] = {.on_host = pinned_nearby(gpu, bytes), .on_device = Buffer::on_device(bytes)};
    }
  }

  /// New data goes to the host and back, and is verified.
  void round_trip(const std::vector<Context*>& gpus, const std::string& how) {
    const Pattern pattern{.seed = ++seed_};
    for (Context* gpu : gpus) at(gpu).device().fill(links_[gpu].on_device.span(), pattern);
    copy(gpus, "to_host_" + how, &HostLink::on_host, &HostLink::on_device);
    for (Context* gpu : gpus)
      at(gpu).device().fill(links_[gpu].on_device.span(), pattern.inverse());
    copy(gpus, "to_device_" + how, &HostLink::on_device, &HostLink::on_host);
    for (Context* gpu : gpus)
      at(gpu).verifier().verify(links_[gpu].on_device.span(), pattern,
                                "to the host and back, offset");
  }

  void record() const {
    for (const auto& [gpu, link] : links_) {
      for (const auto& [name, rates] : link.rates) gpu->metric(name, median(rates), rates);
    }
  }

 private:
  void copy(const std::vector<Context*>& gpus, const std::string& metric, Buffer HostLink::* target,
            Buffer HostLink::* source) {
    const auto enqueue = [&] {
      for (int i = 0; i < copies_a_timing; ++i) {
        for (Context* gpu : gpus)
          at(gpu).stream().copy((links_[gpu].*target).span(), (links_[gpu].*source).span());
      }
    };
    std::vector<double> seconds;
    gpus.front()->timed([&] {
      seconds = time_together(gpus, enqueue);
      return std::ranges::max(seconds);
    });
    for (std::size_t i = 0; i < gpus.size(); ++i) {
      HostLink& link = links_[gpus[i]];
      link.rates[metric].push_back(
          copies_a_timing * static_cast<double>(link.on_host.span().bytes) / seconds[i] / 1e9);
    }
  }

  std::map<Context*, HostLink> links_;
  std::uint32_t seed_ = 0;
};

}  // namespace

void measure_host_links(Context& context) {
  HostLinks links(context.team(), fitting_all(context, 128 * mib, 32));
  for (int round = 0; round < 3; ++round) {
    for (Context* gpu : context.team()) links.round_trip({gpu}, "alone");
    links.round_trip(context.team(), "together");
  }
  links.record();
}

}  // namespace gpuvet::interconnect
