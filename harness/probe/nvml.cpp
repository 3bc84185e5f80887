#include "harness/probe/nvml.hpp"

#include <algorithm>
#include <filesystem>

namespace gpuvet {
namespace {

using TextBuffer = std::array<char, 512>;
constexpr unsigned text_capacity = std::tuple_size_v<TextBuffer> - 1;

}  // namespace

Nvml::Nvml() {
  if (!library_) return;
  facts_.init_code = call(nvml::init);
  if (is_started()) {
    TextBuffer version{};
    if (facts_.version.empty() &&
        call(nvml::driver_version, version.data(), text_capacity) == nvml::success) {
      facts_.version = version.data();
    }
    return;
  }
  facts_.stub = facts_.real_path.find("/stubs/") != std::string::npos;
  // The stub answers this with a page of advice.
  auto* describe_error = library_.symbol<const char*(int)>("nvmlErrorString");
  if (describe_error != nullptr && !facts_.stub) facts_.error = describe_error(*facts_.init_code);
}

std::vector<int> Nvml::lost_gpus() const {
  std::vector<int> lost;
  unsigned count = 0;
  if (!is_started() || call(nvml::device_count, &count) != nvml::success) return lost;
  for (unsigned index = 0; index < count; ++index) {
    nvml::Device ignored = nullptr;
    if (call(nvml::by_index, index, &ignored) == nvml::gpu_is_lost) {
      lost.push_back(static_cast<int>(index));
    }
  }
  return lost;
}

nvml::Device Nvml::device(const std::string& bus_id) const {
  nvml::Device found = nullptr;
  const bool known = is_started() && call(nvml::by_bus_id, bus_id.c_str(), &found) == nvml::success;
  return known ? found : nullptr;
}

std::optional<int> Nvml::number(nvml::NumberSymbol symbol, nvml::Device device) const {
  unsigned value = 0;
  if (device == nullptr || call(symbol, device, &value) != nvml::success) return std::nullopt;
  return static_cast<int>(value);
}

std::optional<int> Nvml::number(nvml::SelectedNumberSymbol symbol, nvml::Device device,
                                int selector) const {
  unsigned value = 0;
  if (device == nullptr || call(symbol, device, selector, &value) != nvml::success) {
    return std::nullopt;
  }
  return static_cast<int>(value);
}

std::string Nvml::text(nvml::TextSymbol symbol, nvml::Device device) const {
  TextBuffer text{};
  if (device == nullptr || call(symbol, device, text.data(), text_capacity) != nvml::success) {
    return {};
  }
  return text.data();
}

std::uint64_t Nvml::clock_events(nvml::Device device) const {
  unsigned long long mask = 0;
  const bool known =
      device != nullptr && (call(nvml::clock_event_mask, device, &mask) == nvml::success ||
                            call(nvml::throttle_mask, device, &mask) == nvml::success);
  return known ? mask : 0;
}

std::string Nvml::compute_mode(nvml::Device device) const {
  const auto mode = number(nvml::compute_mode, device);
  return mode ? compute_mode_name(*mode) : "";
}

int Nvml::set_compute_mode(nvml::Device device, const std::string& mode) const {
  const auto* named = std::ranges::find(compute_modes, mode);
  if (device == nullptr || named == compute_modes.end()) return nvml::function_not_found;
  return call(nvml::set_compute_mode, device, static_cast<int>(named - compute_modes.begin()));
}

Process Nvml::describe(const nvml::ProcessInfo& info) const {
  Process process{.pid = static_cast<int>(info.pid)};
  if (info.memory_bytes != ~0ULL) process.memory_bytes = info.memory_bytes;
  TextBuffer name{};
  if (call(nvml::process_name, info.pid, name.data(), text_capacity) == nvml::success) {
    process.name = std::filesystem::path(name.data()).filename();
  }
  return process;
}

std::vector<Process> Nvml::processes(nvml::Device device) const {
  std::vector<Process> found;
  if (device == nullptr) return found;
  for (const auto symbol : {nvml::compute_processes, nvml::mps_processes}) {
    // Far more than a GPU has room for, so the list cannot outgrow it between two calls.
    std::vector<nvml::ProcessInfo> infos(1024);
    auto count = static_cast<unsigned>(infos.size());
    if (call(symbol, device, &count, infos.data()) != nvml::success) continue;
    infos.resize(count);
    for (const auto& info : infos) {
      // An MPS client is in both lists.
      if (std::ranges::count(found, static_cast<int>(info.pid), &Process::pid) == 0) {
        found.push_back(describe(info));
      }
    }
  }
  return found;
}

}  // namespace gpuvet
