#include <set>

#include "harness/analysis/history/history.hpp"
#include "harness/base/enum_names.hpp"

namespace gpuvet::analysis {
namespace {

struct Rise {
  const Digest* run = nullptr;
  std::int64_t time = 0;
  std::int64_t by = 0;
};

struct CounterLog {
  std::optional<std::int64_t> newest;
  TimePoint first;
  std::int64_t last_time = 0;
  std::vector<Rise> rises;
};
using CounterLogs = std::array<CounterLog, counter_count>;

bool never_resets(Counter counter) {
  return counter >= Counter::rows_corrected && counter <= Counter::pages_double_bit;
}

bool is_from_log(Counter counter) {
  return counter == Counter::xids || counter == Counter::fault_xids;
}

/// The kernel keeps it, from zero at each boot.
bool is_since_boot(Counter counter) {
  return is_from_log(counter) ||
         (counter >= Counter::pcie_correctable && counter <= Counter::pcie_fatal);
}

/// What `value` has grown from: the earlier `base`, unless the counter has restarted since.
std::int64_t base_after_reset(Counter counter, std::int64_t base, std::int64_t value,
                              const Digest& previous, const Digest& run) {
  const std::string& boot = *run.packed->boot_id;
  const std::string& boot_before = *previous.packed->boot_id;
  const bool knows_boots = !boot.empty() && !boot_before.empty();
  if (knows_boots && boot != boot_before && is_since_boot(counter)) return 0;
  if (value >= base || never_resets(counter)) return base;
  // A log also loses its oldest lines, and a sum over ports loses a port.
  const bool only_shrank =
      counter == Counter::network_errors || (is_from_log(counter) && knows_boots);
  return only_shrank ? value : 0;
}

CounterLog log_of_counter(const Sightings& seen, Counter counter) {
  CounterLog log;
  const Digest* previous = nullptr;
  std::int64_t base = 0;
  for (const Sighting& each : seen) {
    const std::optional<std::int64_t> value = each.card->counters[counter];
    if (!value) continue;
    if (previous == nullptr) {
      log.first = {.time = each.time(), .value = static_cast<double>(*value)};
      base = *value;
    } else if (is_since_boot(counter) && previous->hostname != each.run->hostname) {
      // What the slot had counted before is another GPU's.
      base = *value;
    } else {
      base = base_after_reset(counter, base, *value, *previous, *each.run);
    }
    if (*value > base)
      log.rises.push_back({.run = each.run, .time = each.time(), .by = *value - base});
    base = std::max(base, *value);
    log.newest = value;
    log.last_time = each.time();
    previous = each.run;
  }
  return log;
}

CounterTrend trend_of_counter(const CounterLog& log, Counter counter) {
  CounterTrend trend{.counter = counter, .newest = log.newest.value_or(0)};
  if (log.rises.empty()) return trend;
  std::vector<TimePoint> points{log.first};
  for (const Rise& rise : log.rises) {
    trend.increase = capped_sum(trend.increase, rise.by);
    points.push_back(
        {.time = rise.time, .value = log.first.value + static_cast<double>(trend.increase)});
  }
  if (log.last_time > points.back().time)
    points.push_back({.time = log.last_time, .value = points.back().value});
  trend.points = thinned_points(points);
  return trend;
}

class GrowthFinder {
 public:
  GrowthFinder(const CounterLogs& logs, const Track& track, Notes& notes)
      : logs_(&logs), track_(&track), notes_(&notes) {}

  /// Spare rows are there to be used, but memory that needs them again and again is wearing out.
  void find_remaps() {
    CounterGrew grown = growth({Counter::rows_corrected, Counter::rows_uncorrected,
                                Counter::pages_single_bit, Counter::pages_double_bit},
                               recent_seconds);
    if (grown.runs == 0) return;
    std::int64_t total = 0;
    for (const Counter each : grown.counters)
      total = capped_sum(total, log(each).newest.value_or(0));
    grown.total = total;
    const bool is_repeated = grown.runs >= 3;
    note("history.remaps_growing", "health.row_remapping", std::move(grown));
    if (!is_repeated) notes_->back().effect = Effect::warn;
  }

  /// For errors of which a healthy GPU has none.
  void find_any(const std::vector<Counter>& counters, const char* check, std::size_t least_runs) {
    CounterGrew grown = growth(counters, recent_seconds);
    if (grown.runs >= least_runs) note("history.errors_growing", check, std::move(grown));
  }

  /// For errors that are corrected, of which a steady trickle is harmless.
  void find_faster(Counter counter, const char* check) {
    constexpr std::int64_t lately = 4 * week_seconds;
    CounterGrew grown = growth({counter}, lately);
    const std::int64_t earlier_seconds = track_->last_seen - lately - log(counter).first.time;
    if (grown.runs < 2 || grown.increase < 100 || earlier_seconds < week_seconds) return;
    const auto earlier =
        static_cast<double>(growth({counter}, INT64_MAX).increase - grown.increase);
    const double per_week = earlier * week_seconds / static_cast<double>(earlier_seconds);
    if (static_cast<double>(grown.increase) / 4 < 5 * per_week) return;
    grown.earlier_per_week = per_week;
    note("history.errors_growing", check, std::move(grown));
  }

  /// Of two counters of the same errors, the one that has counted more.
  [[nodiscard]] Counter fuller(Counter one, Counter other) const {
    return growth({other}, recent_seconds).increase > growth({one}, recent_seconds).increase ? other
                                                                                             : one;
  }

 private:
  [[nodiscard]] const CounterLog& log(Counter counter) const {
    return logs_->at(static_cast<std::size_t>(counter));
  }

  [[nodiscard]] CounterGrew growth(const std::vector<Counter>& counters,
                                   std::int64_t seconds) const {
    CounterGrew grown{.since = INT64_MAX, .until = INT64_MIN};
    std::set<const Digest*> runs;
    for (const Counter counter : counters) {
      if (log(counter).newest) grown.counters.push_back(counter);
      for (const Rise& rise : log(counter).rises) {
        if (track_->last_seen - rise.time >= seconds) continue;
        runs.insert(rise.run);
        grown.increase = capped_sum(grown.increase, rise.by);
        grown.since = std::min(grown.since, rise.time);
        grown.until = std::max(grown.until, rise.time);
      }
    }
    grown.runs = runs.size();
    return grown;
  }

  /// `check` is the one that reads the counter, so that its waivers apply.
  void note(const char* code, const char* check, CounterGrew grown) {
    const std::string metric = grown.counters.size() == 1 ? name_of(grown.counters.front()) : "";
    notes_->push_back({.code = code,
                       .detail = std::move(grown),
                       .place = track_->place,
                       .check = check,
                       .metric = metric,
                       .weight = fault_weight});
  }

  const CounterLogs* logs_;
  const Track* track_;
  Notes* notes_;
};

}  // namespace

void follow_counters(const Sightings& seen, Track& track, Notes& notes) {
  CounterLogs logs;
  for (std::size_t i = 0; i < counter_count; ++i) {
    const CounterLog& log = logs.at(i) = log_of_counter(seen, static_cast<Counter>(i));
    if (log.newest) track.counters.push_back(trend_of_counter(log, static_cast<Counter>(i)));
  }
  if (!track.in_service) return;
  GrowthFinder finder(logs, track, notes);
  finder.find_remaps();
  finder.find_any({finder.fuller(Counter::ecc_lifetime_uncorrected, Counter::ecc_uncorrected)},
                  "health.ecc", 1);
  finder.find_faster(finder.fuller(Counter::ecc_lifetime_corrected, Counter::ecc_corrected),
                     "health.ecc");
  finder.find_any({Counter::fault_xids}, "health.xid", 2);
  finder.find_any({Counter::pcie_nonfatal, Counter::pcie_fatal}, "health.pcie", 2);
  finder.find_faster(finder.fuller(Counter::pcie_replays, Counter::pcie_correctable),
                     "health.pcie");
  finder.find_any({Counter::nvlink_recoveries}, "health.nvlink", 2);
  finder.find_faster(Counter::nvlink_errors, "health.nvlink");
  finder.find_faster(Counter::network_errors, "health.infiniband");
}

}  // namespace gpuvet::analysis
