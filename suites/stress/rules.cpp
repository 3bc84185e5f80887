#include "suites/stress/rules.hpp"

#include <fmt/format.h>

#include "harness/model/check/clock_causes.hpp"
#include "harness/model/result/series.hpp"

namespace gpuvet::stress {
namespace {

/// The means over a run of a series' points.
struct Stretch {
  double from_seconds = 0;
  double to_seconds = 0;
  double rate = 0;
  double sm_clock_mhz = 0;
  double temperature_c = 0;
};

/// Up to ten, of at least 4 s each, since a power controller swings about once a second.
std::vector<Stretch> stretches_of(const TimeSeries& series) {
  const std::size_t length = length_of(series);
  if (length == 0) return {};
  const double seconds = reading_at(series, "seconds", length - 1);
  const auto count = std::min(length, static_cast<std::size_t>(std::clamp(seconds / 4, 1.0, 10.0)));
  std::vector<Stretch> stretches;
  for (std::size_t part = 0; part < count; ++part) {
    const std::size_t first = part * length / count;
    const std::size_t end = (part + 1) * length / count;
    const auto mean = [&](const char* column) {
      double sum = 0;
      for (std::size_t i = first; i < end; ++i) sum += reading_at(series, column, i);
      return sum / static_cast<double>(end - first);
    };
    stretches.push_back({.from_seconds = first == 0 ? 0 : reading_at(series, "seconds", first - 1),
                         .to_seconds = reading_at(series, "seconds", end - 1),
                         .rate = mean("rate"),
                         .sm_clock_mhz = mean("sm_clock_mhz"),
                         .temperature_c = mean("temperature_c")});
  }
  return stretches;
}

/// The slowest stretch's rate, of the fastest one's before it.
struct RateDrop {
  Stretch before;
  Stretch after;
  double percent = 100;
};

std::optional<RateDrop> deepest_sag(const TimeSeries& series) {
  const std::vector<Stretch> stretches = stretches_of(series);
  if (stretches.size() < 2 || !(stretches.front().rate > 0)) return std::nullopt;
  RateDrop deepest;
  Stretch best = stretches.front();
  for (const Stretch& each : stretches) {
    if (each.rate > best.rate) best = each;
    const double percent = 100 * each.rate / best.rate;
    if (percent < deepest.percent) deepest = {.before = best, .after = each, .percent = percent};
  }
  return deepest;
}

std::optional<Finding> sag(const Evidence& evidence) {
  // Small cards boost far above what they can hold once they are warm.
  const bool is_small = evidence.gpu.rated_power_w <= 165;
  const double warn_below = is_small ? 80 : 90;
  const double fail_below = is_small ? 65 : 80;
  const auto found = deepest_sag(evidence.record.series);
  if (!found || found->percent >= warn_below) return std::nullopt;
  const auto line = [&](const Stretch& stretch) {
    return fmt::format("{} from {:.0f} to {:.0f} s: rate {}, at {:.0f} MHz and {:.0f} C",
                       evidence.record.id, stretch.from_seconds, stretch.to_seconds,
                       figure_text(stretch.rate), stretch.sm_clock_mhz, stretch.temperature_c);
  };
  return with_effect(finding("stress.sag",
                             fmt::format("Under load the GPU fell to {:.0f}% of its earlier rate.",
                                         found->percent),
                             {line(found->before), line(found->after)}),
                     found->percent < fail_below ? Effect::fail : Effect::warn);
}

Findings assess_burn_in(const Evidence& evidence, Load load) {
  Findings findings;
  // The driver's own thermal limit is a healthy GPU in warm air. The hardware's is a last resort.
  if (auto slowdown = protective_slowdown(evidence)) {
    using namespace clock_event;
    const bool by_hardware = (lasting_clock_events(evidence.conditions) &
                              (hardware_slowdown | hardware_thermal | power_brake)) != 0;
    findings.push_back(with_effect(*slowdown, by_hardware ? Effect::fail : Effect::warn));
  }
  // A neighbour lowers the rate too.
  if (load != Load::steady || sharing(evidence.conditions)) return findings;
  if (auto found = sag(evidence)) findings.push_back(std::move(*found));
  return findings;
}

std::string burn_in_note(const Evidence& evidence, Load load) {
  Strings parts{fmt::format("{:.0f} s", duration_of(evidence.record))};
  if (const auto found = deepest_sag(evidence.record.series); found && load == Load::steady)
    parts.push_back(fmt::format("kept {:.0f}% of its rate", found->percent));
  if (const auto& watts = evidence.conditions.power_w) {
    parts.push_back(load == Load::steady
                        ? fmt::format("{:.0f} W", watts->median)
                        : fmt::format("{:.0f} to {:.0f} W", watts->min, watts->max));
  }
  if (const auto& degrees = evidence.conditions.temperature_c)
    parts.push_back(fmt::format("{:.0f} C", degrees->max));
  return join(parts, ", ");
}

}  // namespace

Descriptor held(Descriptor check, Load load) {
  check.level = Level::burn_in;
  check.execution = {.starts_together = true};
  check.deadline_seconds = 60;
  // They judge the ECC errors and Xids that the load brings.
  check.brings = {"health.*"};
  check.assess = [=](const Evidence& seen) { return assess_burn_in(seen, load); };
  if (!check.note) check.note = [=](const Evidence& seen) { return burn_in_note(seen, load); };
  return check;
}

}  // namespace gpuvet::stress
