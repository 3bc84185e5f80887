#include "harness/output/report/gpu_state.hpp"

#include <fmt/format.h>

#include "harness/model/facts/activity.hpp"
#include "harness/output/report/columns.hpp"

namespace gpuvet {
namespace {

std::string state_of(const Health& health) {
  using namespace clock_event;
  // Not the application clocks, which some idle GPUs report by default, nor sync boost.
  constexpr std::array reasons{Named{.bit = power_cap, .name = "power cap"},
                               Named{.bit = power_brake, .name = "power brake"},
                               Named{.bit = software_thermal | hardware_thermal, .name = "too hot"},
                               Named{.bit = hardware_slowdown, .name = "hardware slowdown"}};
  Strings active;
  for (const Named& reason : reasons) {
    if ((health[Reading::clock_events].value_or(0) & reason.bit) != 0)
      active.emplace_back(reason.name);
  }
  Strings state;
  // A desktop's compositor takes a few percent.
  constexpr std::int64_t busy_above_percent = 20;
  // A container hides other processes, but not the load that they make.
  if (activity_of(health, Activity::processes) > 0 ||
      activity_of(health, Activity::utilization_percent) > busy_above_percent)
    state.emplace_back("busy");
  if (!active.empty()) state.push_back("throttled: " + join(active, ", "));
  return join(state, ", ");
}

std::string with_unit(std::optional<std::int64_t> reading, const char* unit) {
  return reading ? figure_text(static_cast<double>(*reading)) + unit : "";
}

std::string processes_text(const Health& health) {
  const std::string count = with_unit(activity_of(health, Activity::processes), "");
  const std::int64_t mib = activity_of(health, Activity::process_memory_mib).value_or(0);
  return mib <= 0
             ? count
             : fmt::format("{} ({})", count, bytes_text(static_cast<std::uint64_t>(mib) << 20U));
}

}  // namespace

std::vector<Strings> gpu_states(const Result& result) {
  if (result.run.command != doctor_command && !is_import(result.run)) return {};
  std::vector<Strings> rows;
  for (const Gpu& gpu : result.gpus) {
    const Health health = gpu.health.value_or(Health{});
    rows.push_back({std::to_string(gpu.index),
                    with_unit(activity_of(health, Activity::utilization_percent), "%"),
                    processes_text(health),
                    with_unit(activity_of(health, Activity::sm_clock_mhz), " MHz"),
                    with_unit(activity_of(health, Activity::power_w), " W"),
                    with_unit(health[Reading::temperature_c], " C"), state_of(health)});
  }
  if (std::ranges::all_of(rows, [](const Strings& row) { return row.back().empty(); })) return {};
  return rows;
}

std::string gpu_states_text(const Result& result, Style style) {
  const std::vector<Strings> states = gpu_states(result);
  if (states.empty()) return {};
  std::vector<TextRow> rows(1);
  for (const char* heading : gpu_state_headings) rows.front().push_back({as_heading(heading)});
  for (const Strings& state : states) {
    TextRow& row = rows.emplace_back();
    for (const std::string& cell : state) row.push_back({cell});
    row.back().tone = Status::warn;
  }
  std::vector<ColumnLayout> columns(gpu_state_headings.size(), {.to_the_right = true});
  columns.front() = columns.back() = {};
  drop_blank_columns(columns, rows);
  return in_columns(columns, std::move(rows), style) + '\n';
}

}  // namespace gpuvet
