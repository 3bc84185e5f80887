#include "harness/output/report/progress.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "harness/base/enum_names.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/model/result/series.hpp"
#include "harness/model/result/setups.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

/// With wrapping off, since a line that wraps cannot be rewritten.
void rewrite_line(const std::string& line) {
  write_or_drop(STDERR_FILENO, fmt::format("{}\x1b[?7l{}\x1b[?7h", erase_line, line));
}

std::string clock_text(double seconds) {
  const long whole = std::lround(std::max(0.0, seconds));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string latest_readings(const Record& record, const std::string& rate_unit) {
  const auto latest = [&](const char* column) {
    return reading_at(record.series, column, length_of(record.series) - 1);
  };
  std::string text;
  if (latest("rate") > 0) text += fmt::format("{} {}, ", figure_text(latest("rate")), rate_unit);
  if (latest("power_w") > 0) text += fmt::format("{:.0f} W, ", latest("power_w"));
  if (latest("temperature_c") > 0) text += fmt::format("{:.0f} C, ", latest("temperature_c"));
  return text + fmt::format("{} wrong", wrong_count(record));
}

}  // namespace

void Progress::plan(const Result& planned) {
  total_ = std::ranges::count_if(planned.checks, is_pending);
  for (const Record& record : planned.checks) {
    if (duration_of(record) > 0) to_come_[record.id] = duration_of(record);
  }
}

void Progress::started(const Record& record) {
  to_come_.erase(record.id);
  shown_.erase(record.gpus);
  if (on_terminal_) rewrite_line(label(done_ + 1, record));
}

void Progress::advanced(const Record& record, const std::string& rate_unit) {
  constexpr double log_seconds = 30;
  double left = duration_of(record) - record.seconds;
  for (const auto& [id, seconds] : to_come_) left += seconds;
  const std::string line = fmt::format("{}: {}; {} left", label(done_ + 1, record),
                                       latest_readings(record, rate_unit), clock_text(left));
  if (on_terminal_) {
    rewrite_line(line);
    return;
  }
  const auto [last, is_first] = shown_.try_emplace(record.gpus);
  if (!is_first && last->second.seconds() < log_seconds) return;
  last->second = {};
  log(line);
}

void Progress::tried(const Record& record) {
  for (std::size_t i = std::exchange(trials_shown_, record.trials.size()); i < record.trials.size();
       ++i) {
    const Trial& trial = record.trials[i];
    clear();
    log(fmt::format("{}: {}", setup_text(trial.mode, trial.clients),
                    trial.stop ? trial.stop->code
                               : fmt::format("{} /s, in {:.1f} s", figure_text(trial.throughput),
                                             trial.seconds)));
  }
}

void Progress::finished(const Record& record) {
  ++done_;
  if (on_terminal_) return;
  log(fmt::format("{}: {}, {:.1f} s", label(done_, record), name_of(record.status),
                  record.seconds));
}

void Progress::clear() const {
  if (on_terminal_) write_or_drop(STDERR_FILENO, erase_line);
}

void Progress::log(const std::string& line) const {
  write_or_drop(STDERR_FILENO, fitted(line + '\n', style_));
}

std::string Progress::label(std::ptrdiff_t number, const Record& record) const {
  return fmt::format("[{}/{}] {}{}", number, total_, record.id,
                     record.gpus.empty() ? "" : fmt::format(", GPU {}", record.gpus.front()));
}

}  // namespace gpuvet
