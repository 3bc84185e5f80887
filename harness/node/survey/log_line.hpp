#pragma once

#include <ctime>
#include <optional>
#include <string_view>

namespace gpuvet {

/// A line of /dev/kmsg, dmesg, syslog, the journal's text or Fabric Manager's log, taken apart.
struct LogLine {
  /// Empty for a line without one.
  std::string_view date;
  std::optional<std::int64_t> seconds_since_boot;
  /// Another program wrote it to syslog, perhaps quoting the kernel.
  bool from_program = false;
  /// It has no stamp at all, so it may go on from the line before.
  bool bare = true;
  std::string_view message;
};

LogLine parse_log_line(std::string_view line);

/// The latest moment that a line's date can stand for: most forms have no zone, and syslog's has
/// no year. `written` is when the file was last written.
std::optional<std::time_t> latest_time(std::string_view date, std::time_t written);

}  // namespace gpuvet
