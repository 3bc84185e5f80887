#include "harness/worker/monitor.hpp"

#include <algorithm>
#include <condition_variable>

#include "harness/facts/pci.hpp"
#include "harness/util/statistics.hpp"

namespace gpuvet {
namespace {

/// A sample holds the driver for a few milliseconds.
constexpr std::chrono::milliseconds period{50};

void keep(std::vector<double>& series, std::optional<int> reading, double divisor = 1) {
  if (reading) series.push_back(*reading / divisor);
}

std::optional<Spread> spread_of(const std::vector<double>& series) {
  if (series.empty()) return std::nullopt;
  return Spread{
      .min = std::ranges::min(series), .median = median(series), .max = std::ranges::max(series)};
}

}  // namespace

Monitor::Monitor(const Nvml& library, const Gpu& gpu, const Neighbours& neighbours, Kind kind)
    : nvml_(&library),
      gpu_(&gpu),
      neighbours_(&neighbours),
      device_(library.device(gpu.pci_bus_id)),
      kind_(kind),
      thread_([this](const std::stop_token& stop) {
        std::condition_variable_any timer;
        std::unique_lock lock(mutex_);
        while (!timer.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) sample();
      }) {}

void Monitor::sample() {
  ++seen_.samples;
  keep(sm_clocks_mhz_, nvml_->number(nvml::clock, device_, nvml::clock_sm));
  keep(memory_clocks_mhz_, nvml_->number(nvml::clock, device_, nvml::clock_memory));
  keep(temperatures_c_, nvml_->number(nvml::temperature, device_, nvml::sensor_gpu));
  keep(powers_w_, nvml_->number(nvml::power_mw, device_), 1000);
  const auto events = static_cast<std::int64_t>(nvml_->clock_events(device_));
  for (const auto& event : clock_event::all) {
    if ((events & event.bit) != 0) ++seen_.clock_events[event.name];
  }
  if (kind_ == Kind::on_host_link) sample_links();
  if (!watches_neighbours(kind_)) return;
  for (Process& process : neighbours_->list()) {
    if (std::ranges::count(seen_.other_processes, process.pid, &Process::pid) == 0) {
      seen_.other_processes.push_back(std::move(process));
    }
  }
}

void Monitor::sample_links() {
  const PciBus bus;
  seen_.links.resize((gpu_->pci_path.size() + 1) / 2);
  for (std::size_t hop = 0; hop < seen_.links.size(); ++hop) {
    PciPort now = bus.current(gpu_->pci_path[2 * hop].bus_id);
    if (hop == 0) {
      // NVML asks the GPU itself, where a hypervisor may answer for sysfs.
      now.generation = nvml_->number(nvml::link_generation, device_).value_or(now.generation);
      now.width = nvml_->number(nvml::link_width, device_).value_or(now.width);
    }
    PciPort& best = seen_.links[hop];
    best = {.bus_id = now.bus_id,
            .generation = std::max(best.generation, now.generation),
            .width = std::max(best.width, now.width)};
  }
}

Conditions Monitor::conditions() {
  const std::scoped_lock lock(mutex_);
  sample();
  seen_.sm_clock_mhz = spread_of(sm_clocks_mhz_);
  seen_.memory_clock_mhz = spread_of(memory_clocks_mhz_);
  seen_.temperature_c = spread_of(temperatures_c_);
  seen_.power_w = spread_of(powers_w_);
  return seen_;
}

}  // namespace gpuvet
