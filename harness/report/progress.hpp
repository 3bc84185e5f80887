#pragma once

#include <fmt/format.h>

#include "harness/plan/plan.hpp"
#include "harness/report/style.hpp"
#include "harness/util/enum_names.hpp"
#include "harness/util/files.hpp"

namespace gpuvet {

/// On standard error: one line that is rewritten on a terminal, and a line a check elsewhere.
class Progress {
 public:
  void plan(const Result& planned) { total_ = std::ranges::count_if(planned.checks, is_pending); }

  void started(const Record& record) const {
    if (on_terminal_) write_all(STDERR_FILENO, erase_line + label(done_ + 1, record));
  }

  void finished(const Record& record) {
    ++done_;
    if (on_terminal_) return;
    write_all(STDERR_FILENO, fmt::format("{}: {}, {:.1f} s\n", label(done_, record),
                                         name_of(record.status), record.seconds));
  }

  void clear() const {
    if (on_terminal_) write_all(STDERR_FILENO, erase_line);
  }

 private:
  static constexpr const char* erase_line = "\r\x1b[K";

  [[nodiscard]] std::string label(std::ptrdiff_t number, const Record& record) const {
    return fmt::format("[{}/{}] {}, GPU {}", number, total_, record.id, record.gpus.front());
  }

  // With NO_COLOR, nothing but plain text is written.
  bool on_terminal_ = Style::of(STDERR_FILENO).colour;
  std::ptrdiff_t total_ = 0;
  std::ptrdiff_t done_ = 0;
};

}  // namespace gpuvet
