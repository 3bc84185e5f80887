#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "harness/base/file_descriptor.hpp"
#include "harness/base/files.hpp"
#include "harness/node/survey/log_scanner.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

/// Gives the first bytes, or nothing with errno set. /dev/kmsg gives one record a read, EAGAIN
/// at its end, and EPIPE where it has overwritten some.
std::optional<std::string> scan_file(const std::string& path, LogScanner& scanner) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::vector<char> block(std::size_t{1} << 18U);
  std::string start;
  while (file) {
    const auto count = read(file.get(), block.data(), block.size());
    if (count == 0 || (count < 0 && errno == EAGAIN)) return start;
    if (count < 0 && errno != EINTR && errno != EPIPE) break;
    const std::string_view piece(block.data(),
                                 static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (start.empty()) start = piece.substr(0, 32);
    scanner.feed(piece);
  }
  return std::nullopt;
}

/// The logs repeat one another, so counts are not added.
void merge(KernelLog& all, const KernelLog& part) {
  all.earlier = std::max(all.earlier, part.earlier);
  for (const LogEvent& event : part.events) {
    const auto same = std::ranges::find_if(
        all.events, [&](const LogEvent& each) { return same_subject(each, event); });
    if (same == all.events.end()) {
      all.events.push_back(event);
    } else if (event.count > same->count) {
      *same = event;
    }
  }
}

/// True if the buffer still holds the whole boot.
bool read_ring_buffer(System& system, Strings& obstacles) {
  LogScanner scanner;
  const auto start = scan_file("/dev/kmsg", scanner);
  if (!start || start->empty()) {
    obstacles.push_back("/dev/kmsg: " + (start ? "it is empty" : system_error_text()));
    return false;
  }
  merge(system.log, scanner.finish());
  const bool whole = glob_matches("*[0-9],0,*", start->substr(0, 6));
  system.log.sources.emplace_back(whole ? "/dev/kmsg" : "/dev/kmsg, whose start is overwritten");
  return whole;
}

/// With the part that was rotated away during this boot. True if it could be read.
bool read_log_file(const Root& root, const std::string& path, System& system, Strings& obstacles) {
  const auto status = root.status(path);
  const std::time_t boot = boot_time(root);
  if (!status) return false;
  if (!S_ISREG(status->st_mode) || status->st_mtime < boot) {
    obstacles.push_back(
        path + (S_ISREG(status->st_mode) ? ": not written since this boot" : ": not a file"));
    return false;
  }
  LogScanner scanner(boot, status->st_mtime);
  if (const auto rotated = root.status(path + ".1");
      rotated && S_ISREG(rotated->st_mode) && boot > 0 && rotated->st_mtime >= boot) {
    scan_file(root.to_open(path + ".1"), scanner);
  }
  if (!scan_file(root.to_open(path), scanner)) {
    obstacles.push_back(path + ": " + system_error_text());
    return false;
  }
  merge(system.log, scanner.finish());
  if (!scanner.fabric_manager_version().empty()) {
    system.fabric_manager.version = scanner.fabric_manager_version();
    system.fabric_manager.source = path;
  }
  return true;
}

}  // namespace

std::time_t boot_time(const Root& root) {
  for (const std::string& line : root.lines("/proc/stat")) {
    if (line.starts_with("btime ")) return parse_integer(trim(line.substr(6))).value_or(0);
  }
  return 0;
}

void read_logs(const Root& root, System& system) {
  Strings obstacles;
  if (!root.is_live() || !read_ring_buffer(system, obstacles)) {
    for (const char* name : {"kern.log", "dmesg", "syslog", "messages"}) {
      const std::string path = std::string("/var/log/") + name;
      // On a live node this file ends when the boot does, and the others repeat kern.log.
      if (root.is_live() && (path.ends_with("dmesg") ||
                             std::ranges::count(system.log.sources, "/var/log/kern.log") > 0))
        continue;
      if (read_log_file(root, path, system, obstacles)) system.log.sources.push_back(path);
    }
  }
  if (system.log.sources.empty()) {
    system.unread.push_back("the kernel log: " +
                            (obstacles.empty() ? "/var/log has none" : join(obstacles, "; ")));
  }
  read_log_file(root, "/var/log/fabricmanager.log", system, obstacles);
}

}  // namespace gpuvet::survey
