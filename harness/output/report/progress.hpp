#pragma once

#include <map>
#include <string>

#include "harness/base/stopwatch.hpp"
#include "harness/model/result/result.hpp"
#include "harness/output/report/style.hpp"

namespace gpuvet {

/// On standard error: one line that is rewritten on a terminal, and a line a check elsewhere.
class Progress {
 public:
  void plan(const Result& planned);
  void started(const Record& record);
  /// For a long check: its latest readings, and the time that the run has left.
  void advanced(const Record& record, const std::string& rate_unit);
  /// For the check that runs a workload: a line for each trial that has ended.
  void tried(const Record& record);
  void finished(const Record& record);
  void clear() const;

 private:
  [[nodiscard]] std::string label(std::ptrdiff_t number, const Record& record) const;
  /// A line that stays.
  void log(const std::string& line) const;

  Style style_ = Style::of(STDERR_FILENO);
  // With NO_COLOR, nothing but plain text is written.
  bool on_terminal_ = style_.colour;
  std::ptrdiff_t total_ = 0;
  std::ptrdiff_t done_ = 0;
  std::size_t trials_shown_ = 0;
  /// The durations of the long checks that have not started.
  std::map<std::string, double> to_come_;
  /// For each GPU, when its running check was last shown.
  std::map<std::vector<int>, Stopwatch> shown_;
};

}  // namespace gpuvet
