#include "harness/import/smi_gpu.hpp"

#include <algorithm>

#include "harness/base/bus_id.hpp"
#include "harness/model/knowledge/driver_facts.hpp"

namespace gpuvet::smi {
namespace {

/// Globs for the text form and for the XML form. Where several fields fit, they are added up.
struct Source {
  Reading reading;
  const char* text;
  const char* xml;
};

// clang-format off
constexpr Source sources[] = {
    {Reading::ecc_corrected, "ECC Errors/Volatile/?RAM Correctable", "ecc_errors/volatile/?ram_correctable"},
    {Reading::ecc_corrected, "ECC Errors/Volatile/Single Bit/Total", "ecc_errors/volatile/single_bit/total"},
    {Reading::ecc_uncorrected, "ECC Errors/Volatile/?RAM Uncorrectable*", "ecc_errors/volatile/?ram_uncorrectable*"},
    {Reading::ecc_uncorrected, "ECC Errors/Volatile/Double Bit/Total", "ecc_errors/volatile/double_bit/total"},
    {Reading::ecc_lifetime_corrected, "ECC Errors/Aggregate/?RAM Correctable", "ecc_errors/aggregate/?ram_correctable"},
    {Reading::ecc_lifetime_corrected, "ECC Errors/Aggregate/Single Bit/Total", "ecc_errors/aggregate/single_bit/total"},
    {Reading::ecc_lifetime_uncorrected, "ECC Errors/Aggregate/?RAM Uncorrectable*", "ecc_errors/aggregate/?ram_uncorrectable*"},
    {Reading::ecc_lifetime_uncorrected, "ECC Errors/Aggregate/Double Bit/Total", "ecc_errors/aggregate/double_bit/total"},
    {Reading::sram_threshold_exceeded, "ECC Errors/Aggregate/SRAM Threshold Exceeded", "ecc_errors/aggregate/sram_threshold_exceeded"},
    {Reading::repair_pending, "ECC Errors/* Repair Pending", "ecc_errors/*_repair_pending"},
    {Reading::unrepairable, "ECC Errors/Unrepairable Memory", "ecc_errors/unrepairable_memory"},
    {Reading::rows_corrected, "Remapped Rows/Correctable Error", "remapped_rows/remapped_row_corr"},
    {Reading::rows_uncorrected, "Remapped Rows/Uncorrectable Error", "remapped_rows/remapped_row_unc"},
    {Reading::rows_pending, "Remapped Rows/Pending", "remapped_rows/remapped_row_pending"},
    {Reading::rows_failed, "Remapped Rows/Remapping Failure Occurred", "remapped_rows/remapped_row_failure"},
    {Reading::pages_single_bit, "Retired Pages/Single Bit ECC", "retired_pages/multiple_single_bit_retirement/retired_count"},
    {Reading::pages_double_bit, "Retired Pages/Double Bit ECC", "retired_pages/double_bit_retirement/retired_count"},
    {Reading::pages_pending, "Retired Pages/Pending*", "retired_pages/pending_*"},
    {Reading::temperature_c, "Temperature/GPU Current Temp", "temperature/gpu_temp"},
    {Reading::max_temperature_c, "Temperature/GPU Max Operating Temp", "temperature/gpu_temp_max_gpu_threshold"},
    {Reading::temperature_margin_c, "Temperature/GPU T.Limit Temp", "temperature/gpu_temp_tlimit"},
    {Reading::temperature_margin_c, "Temperature/GPU Current T.Limit Temp", ""},
    {Reading::memory_temperature_c, "Temperature/Memory Current Temp", "temperature/memory_temp"},
    {Reading::max_memory_temperature_c, "Temperature/Memory Max Operating Temp", "temperature/gpu_temp_max_mem_threshold"},
    {Reading::pcie_replays, "PCI/Replays [Ss]ince [Rr]eset", "pci/replay_counter"},
    {Reading::pcie_width, "PCI/GPU Link Info/Link Width/Current", "pci/pci_gpu_link_info/link_widths/current_link_width"},
};
// clang-format on

/// Also what stands for a value that the GPU does not have, or that this user may not see.
bool is_absent(const std::string& value) {
  return any_glob_matches({"", "n/a", "*deprecated*", "*not supported*", "*insufficient perm*"},
                          lower_case(value));
}

/// From "52 C", "700.00 W", "16x" or "Yes".
std::optional<std::int64_t> number_in(const std::string& value) {
  const std::string word = lower_case(value);
  if (word == "yes" || word == "active" || word == "true") return 1;
  if (word == "no" || word == "not active" || word == "false") return 0;
  const auto number = parse_integer(word.substr(0, word.find_first_of(" .x")));
  // Far above any counter, and it keeps sums from overflowing.
  constexpr std::int64_t most = std::int64_t{1} << 40U;
  return number ? std::optional(std::clamp(*number, -most, most)) : std::nullopt;
}

int whole(const Fields& fields, std::initializer_list<const char*> globs) {
  const auto number = number_in(value_of(fields, globs)).value_or(0);
  return static_cast<int>(std::clamp<std::int64_t>(number, 0, 1'000'000'000));
}

bool has_part_under(const Fields& fields, const std::string& path) {
  const auto next = fields.lower_bound(path + '/');
  return next != fields.end() && next->first.starts_with(path + '/');
}

/// Each field that fits adds its number, times `weight`.
void add(Health& health, const Fields& fields, const Source& source, std::int64_t weight = 1) {
  for (const auto& [path, value] : fields) {
    if (!glob_matches(source.text, path) && !glob_matches(source.xml, path)) continue;
    // As when a mail program has wrapped the line.
    if (value.empty() && !has_part_under(fields, path))
      health.errors[name_of(source.reading)] = "its line has no value";
    if (is_absent(value)) continue;
    if (const auto number = number_in(value)) {
      health.set(source.reading, health[source.reading].value_or(0) + (*number * weight));
    } else {
      health.errors[name_of(source.reading)] = value;
    }
  }
}

void add_clock_events(Health& health, const Fields& fields) {
  const auto event = [&](const char* text, const char* xml, std::int64_t bit) {
    // The counters beside the reasons have the same names, under a longer heading.
    add(health, fields,
        {Reading::clock_events, (std::string("Clocks * Reasons/") + text).c_str(),
         (std::string("clocks_*_reasons/*_reason_") + xml).c_str()},
        bit);
  };
  event("Applications Clocks Setting", "applications_clocks_setting",
        clock_event::application_clocks);
  event("SW Power Cap", "sw_power_cap", clock_event::power_cap);
  event("HW Slowdown", "hw_slowdown", clock_event::hardware_slowdown);
  event("SW Thermal Slowdown", "sw_thermal_slowdown", clock_event::software_thermal);
  event("HW Slowdown/HW Thermal Slowdown", "hw_thermal_slowdown", clock_event::hardware_thermal);
  event("HW Slowdown/HW Power Brake Slowdown", "hw_power_brake_slowdown", clock_event::power_brake);
}

/// A word of a list becomes its place in the list.
void add_named(Health& health, Reading reading, const std::string& value, const Strings& words) {
  if (value.empty()) return;
  const auto found = std::ranges::find(words, lower_case(value));
  if (found == words.end()) {
    health.errors[name_of(reading)] = value;
  } else {
    health.set(reading, found - words.begin());
  }
}

void add_fabric(Health& health, const Fields& fields) {
  add_named(health, Reading::fabric_state, value_of(fields, {"Fabric/State", "fabric/state"}),
            {"", "not started", "in progress", "completed"});
  const std::string status = value_of(fields, {"Fabric/Status", "fabric/status"});
  if (status.empty()) return;
  health.set(Reading::fabric_failed, status != "Success" ? 1 : 0);
  add_named(health, Reading::fabric_summary,
            value_of(fields, {"Fabric/Health/Summary", "fabric/health/summary"}),
            {"", "healthy", "unhealthy", "limited capacity"});
  std::int64_t mask = 0;
  const auto add_field = [&](FabricField field, const char* text, const char* xml,
                             const Strings& ones) {
    const std::string value = value_of(fields, {(std::string("Fabric/Health/") + text).c_str(),
                                                (std::string("fabric/health/") + xml).c_str()});
    if (!value.empty())
      mask +=
          (any_glob_matches(ones, lower_case(value)) ? 1 : 2) * (std::int64_t{1} << field.shift);
  };
  add_field(fabric_field::degraded, "Bandwidth", "bandwidth", {"degraded"});
  add_field(fabric_field::route_recovery, "Route Recovery*", "route_recovery*", {"true"});
  add_field(fabric_field::route_unhealthy, "Route Unhealthy", "route_unhealthy", {"true"});
  add_field(fabric_field::access_timeout, "Access Timeout*", "access_timeout*", {"true"});
  add_field(fabric_field::configuration, "Incorrect Config*", "incorrect_config*",
            {"none", "false"});
  add_field(fabric_field::partition_assigned, "Partition Assigned", "partition_assigned", {"true"});
  add_field(fabric_field::manager_connected, "GFM State", "gfm_state", {"connected"});
  health.set(Reading::fabric_health, mask);
  health.set(Reading::fabric_degraded, fabric_field::degraded.in(mask) == 1 ? 1 : 0);
}

void add_settings(Health& health, const Fields& fields) {
  const auto add_pending = [&](Reading reading, const std::string& now, const std::string& next) {
    if (!now.empty() && !next.empty()) health.set(reading, now != next ? 1 : 0);
  };
  add_pending(Reading::mig_pending, value_of(fields, {"MIG Mode/Current", "mig_mode/current_mig"}),
              value_of(fields, {"MIG Mode/Pending", "mig_mode/pending_mig"}));
  add_pending(Reading::ecc_pending,
              value_of(fields, {"E[Cc][Cc] Mode/Current", "ecc_mode/current_ecc"}),
              value_of(fields, {"E[Cc][Cc] Mode/Pending", "ecc_mode/pending_ecc"}));
  add_named(health, Reading::persistence,
            value_of(fields, {"Persistence Mode", "persistence_mode"}), {"disabled", "enabled"});
}

void add_states(Health& health, const Fields& fields) {
  const std::string action = value_of(fields, {"GPU Recovery Action", "gpu_recovery_action"});
  if (const auto number = recovery_action_named(lower_case(action))) {
    health.set(Reading::recovery_action, *number);
  } else if (!action.empty()) {
    health.errors[name_of(Reading::recovery_action)] = action;
  }
  if (health[Reading::recovery_action].value_or(0) == 0) {
    add(health, fields, {Reading::recovery_action, "GPU Reset Status/*", "gpu_reset_status/*"});
    if (health[Reading::recovery_action] > 1) health.set(Reading::recovery_action, 4);
  }
  const std::string inforom = value_of(fields, {"Inforom Version/*", "inforom_version/*"});
  if (!inforom.empty()) {
    health.set(Reading::inforom_corrupt, glob_matches("*corrupt*", lower_case(inforom)) ? 1 : 0);
  }
}

bool has(const Fields& fields, const Strings& globs) {
  return std::ranges::any_of(
      fields, [&](const auto& field) { return any_glob_matches(globs, field.first); });
}

}  // namespace

std::string value_of(const Fields& fields, std::initializer_list<const char*> globs) {
  for (const char* glob : globs) {
    for (const auto& [path, value] : fields) {
      if (glob_matches(glob, path) && !is_absent(value)) return value;
    }
  }
  return {};
}

Gpu gpu_from(const Fields& fields) {
  Gpu gpu{.uuid = value_of(fields, {"GPU UUID", "uuid"}),
          .name = value_of(fields, {"Product Name", "product_name"}),
          .pci_bus_id = sysfs_bus_id(value_of(fields, {"id"})),
          .serial = value_of(fields, {"Serial Number", "serial"}),
          .vbios = value_of(fields, {"VBIOS Version", "vbios_version"}),
          .firmware = value_of(fields, {"GSP Firmware Version", "gsp_firmware_version"})};
  // The vendor's four digits follow the device's.
  const std::string id = lower_case(value_of(fields, {"PCI/Device Id", "pci/pci_device_id"}));
  if (id.size() >= 8) gpu.pci_device_id = "0x" + id.substr(id.size() - 8, 4);
  gpu.compute_capability = capability_of_device(gpu.pci_device_id);
  gpu.memory_bytes =
      static_cast<std::uint64_t>(whole(fields, {"FB Memory Usage/Total", "fb_memory_usage/total"}))
      << 20U;
  gpu.max_sm_clock_mhz = whole(fields, {"Max Clocks/SM", "max_clocks/sm_clock"});
  gpu.max_memory_clock_mhz = whole(fields, {"Max Clocks/Memory", "max_clocks/mem_clock"});
  gpu.rated_power_w = whole(
      fields, {"GPU Power Readings/*Default Power Limit", "Power Readings/Default Power Limit",
               "gpu_power_readings/*default_power_limit", "power_readings/default_power_limit"});
  gpu.power_limit_w = whole(
      fields, {"GPU Power Readings/*Current Power Limit", "Power Readings/Enforced Power Limit",
               "gpu_power_readings/*current_power_limit", "power_readings/enforced_power_limit"});
  gpu.ecc = value_of(fields, {"E[Cc][Cc] Mode/Current", "ecc_mode/current_ecc"}) == "Enabled";
  gpu.compute_mode = lower_case(value_of(fields, {"Compute Mode", "compute_mode"}));
  gpu.pci_path = {{.bus_id = gpu.pci_bus_id,
                   .generation = whole(fields, {"PCI/*/PCIe Generation/Max", "pci/*/max_link_gen"}),
                   .width = whole(fields, {"PCI/*/Link Width/Max", "pci/*/max_link_width"})}};
  gpu.described_by = Describer::report;

  Health& health = gpu.health.emplace();
  for (const Source& source : sources) add(health, fields, source);
  add_clock_events(health, fields);
  add_states(health, fields);
  add_fabric(health, fields);
  add_settings(health, fields);
  return gpu;
}

Strings missing_sections(const Fields& fields) {
  const std::vector<std::pair<std::string, Strings>> sections{
      {"the product name", {"Product Name", "product_name"}},
      {"clock events", {"Clocks * Reasons", "clocks_*_reasons"}},
      {"ECC errors", {"ECC Errors", "ecc_errors"}},
      {"retired pages", {"Retired Pages", "retired_pages"}},
      {"temperatures", {"Temperature", "temperature"}},
      // The last part, so without it the text was cut.
      {"processes", {"Processes", "processes"}}};
  Strings missing;
  for (const auto& [name, globs] : sections) {
    if (!has(fields, globs)) missing.push_back(name);
  }
  // A heading that is not "N/A" has these under it, in every driver's report.
  for (const auto& [heading, part] : {std::pair("ECC Errors", "ECC Errors/Volatile"),
                                      std::pair("Remapped Rows", "Remapped Rows/Pending")}) {
    const auto found = fields.find(heading);
    if (found != fields.end() && found->second.empty() && !fields.contains(part))
      missing.emplace_back(part);
  }
  return missing;
}

std::optional<int> mig_instances(const Fields& fields) {
  if (value_of(fields, {"MIG Mode/Current", "mig_mode/current_mig"}) != "Enabled")
    return std::nullopt;
  return static_cast<int>(fields.count("MIG Device/Index") +
                          fields.count("mig_devices/mig_device/index"));
}

}  // namespace gpuvet::smi
