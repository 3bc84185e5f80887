#pragma once

#include <map>

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet {

/// The driver queues each GPU's Xids from here on. It needs neither root nor the kernel log.
class XidListener {
 public:
  XidListener(const Nvml& library, const std::vector<Gpu>& gpus) : nvml_(&library) {
    if (!library.is_started() || library.call(nvml::create_events, &events_) != nvml::success)
      return;
    for (const Gpu& gpu : gpus) {
      const nvml::Device device = library.device(gpu.pci_bus_id);
      if (bus_ids_.contains(device)) continue;
      if (device == nullptr ||
          library.call(nvml::register_events, device, nvml::xid_event, events_) != nvml::success) {
        // Hearing only some GPUs would pass for silence on the others.
        bus_ids_.clear();
        return;
      }
      bus_ids_[device] = gpu.pci_bus_id;
    }
  }

  /// Those queued since the last call. Absent if the GPUs could not be listened to.
  std::optional<std::vector<LogEvent>> collect() {
    if (bus_ids_.empty()) return std::nullopt;
    constexpr int most_events = 100'000;
    std::vector<LogEvent> found;
    for (int taken = 0; taken < most_events; ++taken) {
      nvml::Event heard{};
      int code = nvml_->call(nvml::wait_event, events_, &heard, 0U);
      if (code == nvml::function_not_found)
        code = nvml_->call(nvml::old_wait_event, events_, &heard, 0U);
      if (code == nvml::timeout) break;
      if (code != nvml::success) return found.empty() ? std::nullopt : std::optional(found);
      const LogEvent event{.code = static_cast<int>(heard.data),
                           .bus_id = bus_ids_[heard.device],
                           .during_run = true};
      auto same = std::ranges::find_if(
          found, [&](const LogEvent& each) { return same_subject(each, event); });
      if (same == found.end()) same = found.insert(same, event);
      ++same->count;
    }
    return found;
  }

 private:
  const Nvml* nvml_;
  nvml::EventSet events_ = nullptr;
  std::map<nvml::Device, std::string> bus_ids_;
};

}  // namespace gpuvet
