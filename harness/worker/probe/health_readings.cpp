#include "harness/worker/probe/health_readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "harness/model/facts/activity.hpp"

namespace gpuvet {
namespace {

/// As nvidia-smi has it, since the rules read its reports too.
std::string error_text(int code) {
  if (code == nvml::gpu_is_lost) return "GPU is lost";
  return code == nvml::reset_required ? "GPU requires reset" : fmt::format("NVML error {}", code);
}

class Reader {
 public:
  Reader(const Nvml& library, nvml::Device device) : nvml_(&library), device_(device) {}

  template <class Symbol>
  [[nodiscard]] int call(Symbol symbol, auto... arguments) const {
    return nvml_->call(symbol, device_, arguments...);
  }

  [[nodiscard]] int clock_events(unsigned long long& mask) const {
    return nvml_->clock_events(device_, mask);
  }

  /// A feature that the GPU, the driver or this user lacks is no error.
  void keep(Reading reading, int code, std::int64_t value) {
    if (code == nvml::success) {
      health_.set(reading, value);
    } else if (std::ranges::count(nvml::not_offered, code) == 0) {
      health_.errors[name_of(reading)] = error_text(code);
    }
  }

  template <class Value = unsigned>
  void read(Reading reading, auto symbol, auto... selectors) {
    Value value = 0;
    const int code = call(symbol, selectors..., &value);
    keep(reading, code, static_cast<std::int64_t>(value));
  }

  /// Old drivers refuse a field that they do not know in several ways, so no refusal counts.
  [[nodiscard]] std::optional<std::int64_t> field(unsigned id, unsigned scope = 0) const {
    nvml::FieldValue asked{.id = id, .scope = scope};
    if (call(nvml::field_values, 1, &asked) != nvml::success || asked.code != nvml::success)
      return std::nullopt;
    return static_cast<std::int64_t>(
        asked.type == nvml::unsigned_int_type ? asked.value & 0xFFFFFFFFU : asked.value);
  }

  void read_field(Reading reading, unsigned id) {
    if (const auto value = field(id)) health_.set(reading, *value);
  }

  void add(Reading reading, std::optional<std::int64_t> more) {
    if (more) health_.set(reading, health_[reading].value_or(0) + *more);
  }

  [[nodiscard]] Health& health() { return health_; }

 private:
  const Nvml* nvml_;
  nvml::Device device_;
  Health health_;
};

void read_memory(Reader& reader) {
  using Count = unsigned long long;
  reader.read<Count>(Reading::ecc_corrected, nvml::ecc_errors, nvml::corrected, nvml::since_load);
  reader.read<Count>(Reading::ecc_uncorrected, nvml::ecc_errors, nvml::uncorrected,
                     nvml::since_load);
  reader.read<Count>(Reading::ecc_lifetime_corrected, nvml::ecc_errors, nvml::corrected,
                     nvml::lifetime);
  reader.read<Count>(Reading::ecc_lifetime_uncorrected, nvml::ecc_errors, nvml::uncorrected,
                     nvml::lifetime);
  nvml::SramErrors sram{.version = nvml::version_of<nvml::SramErrors>(1)};
  const int sram_code = reader.call(nvml::sram_errors, &sram);
  reader.keep(Reading::sram_threshold_exceeded, sram_code, sram.threshold_exceeded);

  std::array<unsigned, 4> rows{};
  const int rows_code = reader.call(nvml::remapped_rows, rows.data(), &rows[1], &rows[2], &rows[3]);
  reader.keep(Reading::rows_corrected, rows_code, rows[0]);
  reader.keep(Reading::rows_uncorrected, rows_code, rows[1]);
  reader.keep(Reading::rows_pending, rows_code, rows[2]);
  reader.keep(Reading::rows_failed, rows_code, rows[3]);
  for (const auto& [reading, cause] :
       {std::pair(Reading::pages_single_bit, 0), std::pair(Reading::pages_double_bit, 1)}) {
    // With no room for addresses, it gives the count and says that there was no room.
    unsigned count = 0;
    unsigned long long no_room = 0;
    const int code = reader.call(nvml::retired_pages, cause, &count, &no_room);
    reader.keep(reading, code == nvml::insufficient_size ? nvml::success : code, count);
  }
  reader.read(Reading::pages_pending, nvml::pages_pending);
  nvml::RepairStatus repair{.version = nvml::version_of<nvml::RepairStatus>(1)};
  const int repair_code = reader.call(nvml::repair_status, &repair);
  reader.keep(Reading::repair_pending, repair_code, repair.channel_pending | repair.tpc_pending);
  reader.read(Reading::unrepairable, nvml::unrepairable_memory);
}

void read_heat(Reader& reader) {
  reader.read(Reading::temperature_c, nvml::temperature, nvml::sensor_gpu);
  reader.read(Reading::max_temperature_c, nvml::temperature_threshold, nvml::gpu_max_threshold);
  reader.read(Reading::max_memory_temperature_c, nvml::temperature_threshold,
              nvml::memory_max_threshold);
  reader.read_field(Reading::memory_temperature_c, nvml::memory_temperature_field);
  nvml::Margin margin{.version = nvml::version_of<nvml::Margin>(1)};
  const int code = reader.call(nvml::temperature_margin, &margin);
  reader.keep(Reading::temperature_margin_c, code, margin.degrees);
}

void read_clock_events(Reader& reader) {
  unsigned long long lasting = 0;
  const int code = reader.clock_events(lasting);
  // A slowdown can blip while clocks change, so one counts only if it is still there.
  constexpr unsigned long long harmless = 0x1 | clock_event::power_cap;
  for (int again = 0; again < 3 && (lasting & ~harmless) != 0; ++again) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    if (unsigned long long now = 0; reader.clock_events(now) == nvml::success) lasting &= now;
  }
  reader.keep(Reading::clock_events, code, static_cast<std::int64_t>(lasting));
}

void read_nvlinks(Reader& reader) {
  const Health& health = reader.health();
  for (unsigned link = 0; link < nvml::most_nvlinks; ++link) {
    unsigned active = 0;
    if (reader.call(nvml::nvlink_state, link, &active) != nvml::success) continue;
    reader.add(Reading::nvlinks, 1);
    reader.add(Reading::nvlinks_active, active != 0 ? 1 : 0);
    if (const auto count = reader.field(nvml::link_recoveries_field, link)) {
      reader.add(Reading::nvlink_recoveries, count);
      continue;
    }
    reader.add(Reading::nvlink_recoveries, reader.field(nvml::recovery_events_field, link));
    for (const unsigned id : nvml::link_error_fields)
      reader.add(Reading::nvlink_errors, reader.field(id, link));
  }
  if (!health[Reading::nvlinks]) return;
  reader.read_field(Reading::nvlinks_to_switches, nvml::switch_links_field);
  if (!health[Reading::nvlink_recoveries])
    reader.read_field(Reading::nvlink_recoveries, nvml::all_recoveries_field);
}

void read_c2c(Reader& reader) {
  const auto links =
      std::min<std::int64_t>(reader.field(nvml::c2c_links_field).value_or(0), nvml::most_nvlinks);
  for (unsigned link = 0; std::cmp_less(link, links); ++link) {
    const auto state = reader.field(nvml::c2c_state_field, link);
    if (!state) continue;
    reader.add(Reading::c2c_links, 1);
    reader.add(Reading::c2c_links_active, *state != 0 ? 1 : 0);
    if (const auto speed = reader.field(nvml::c2c_speed_field, link); speed > 0)
      reader.health().set(Reading::c2c_link_mb_s, speed.value_or(0));
  }
}

void read_fabric(Reader& reader) {
  nvml::FabricWithSummary newest{
      .fabric = {.version = nvml::version_of<nvml::FabricWithSummary>(3)}};
  nvml::Fabric& fabric = newest.fabric;
  int code = reader.call(nvml::fabric, &fabric);
  if (code != nvml::success) {
    fabric.version = nvml::version_of<nvml::Fabric>(2);
    code = reader.call(nvml::fabric, &fabric);
  }
  if (code == nvml::function_not_found) code = reader.call(nvml::old_fabric, &fabric.basic);
  if (code == nvml::success && fabric.basic.state == 0) return;
  reader.keep(Reading::fabric_state, code, fabric.basic.state);
  reader.keep(Reading::fabric_failed, code, fabric.basic.status != nvml::success ? 1 : 0);
  reader.keep(Reading::fabric_degraded, code,
              fabric_field::degraded.in(fabric.health_mask) == 1 ? 1 : 0);
  reader.keep(Reading::fabric_health, code, fabric.health_mask);
  reader.keep(Reading::fabric_summary, code, newest.summary);
}

void read_settings(Reader& reader) {
  for (const auto& [reading, symbol] : {std::pair(Reading::mig_pending, nvml::mig_mode),
                                        std::pair(Reading::ecc_pending, nvml::ecc_mode)}) {
    unsigned now = 0;
    unsigned next = 0;
    const int code = reader.call(symbol, &now, &next);
    reader.keep(reading, code, now != next ? 1 : 0);
  }
  reader.read(Reading::persistence, nvml::persistence);
}

/// Nothing is judged from these, so one that fails is left out and is no error.
void read_activity(const Nvml& library, nvml::Device device, Health& health) {
  if (nvml::Utilization rates{}; library.call(nvml::utilization, device, &rates) == nvml::success)
    set_activity(health, Activity::utilization_percent, rates.gpu_percent);
  if (const auto mhz = library.number(nvml::clock, device, nvml::clock_sm))
    set_activity(health, Activity::sm_clock_mhz, *mhz);
  if (const auto mw = library.number(nvml::power_mw, device))
    set_activity(health, Activity::power_w, *mw / 1000);
  std::vector<Process> processes = library.processes(device);
  std::erase_if(processes, is_mps_server);
  if (processes.empty()) return;
  std::uint64_t bytes = 0;
  for (const Process& each : processes) bytes += each.memory_bytes.value_or(0);
  set_activity(health, Activity::processes, std::ssize(processes));
  set_activity(health, Activity::process_memory_mib, static_cast<std::int64_t>(bytes >> 20U));
}

}  // namespace

Health read_health(const Nvml& library, nvml::Device device, bool thorough) {
  Reader reader(library, device);
  read_memory(reader);
  read_heat(reader);
  read_clock_events(reader);
  read_nvlinks(reader);
  read_c2c(reader);
  read_fabric(reader);
  read_settings(reader);
  reader.read(Reading::pcie_replays, nvml::pcie_replays);
  reader.read(Reading::pcie_width, nvml::link_width);
  reader.read_field(Reading::recovery_action, nvml::recovery_action_field);
  if (thorough) {
    read_activity(library, device, reader.health());
    const int code = reader.call(nvml::validate_inforom);
    const bool corrupt = code == nvml::corrupted_inforom;
    reader.keep(Reading::inforom_corrupt, corrupt ? nvml::success : code, corrupt ? 1 : 0);
  }
  return std::move(reader.health());
}

}  // namespace gpuvet
