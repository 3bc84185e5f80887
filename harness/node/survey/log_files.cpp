#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "harness/base/archive.hpp"
#include "harness/base/file_descriptor.hpp"
#include "harness/base/files.hpp"
#include "harness/node/survey/log_scanner.hpp"
#include "harness/node/survey/log_sources.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

/// False with errno set. /dev/kmsg gives one record a read, EAGAIN at its end, and EPIPE where it
/// has overwritten some.
bool scan_file(const std::string& path, LogScanner& scanner) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::vector<char> block(std::size_t{1} << 18U);
  while (file) {
    const auto count = read(file.get(), block.data(), block.size());
    if (count == 0 || (count < 0 && errno == EAGAIN)) return true;
    if (count < 0 && errno != EINTR && errno != EPIPE) break;
    if (count < 0 && errno == EPIPE) scanner.forget_start();
    if (count > 0) scanner.feed({block.data(), static_cast<std::size_t>(count)});
  }
  return false;
}

bool scan_rotated(const std::string& path, LogScanner& scanner) {
  if (!any_glob_matches({"*.gz", "*.xz", "*.zst"}, path)) return scan_file(path, scanner);
  return decompress(read_system_bytes(path), [&](std::string_view block) {
    scanner.feed(block);
    return true;
  });
}

/// logrotate's "kern.log.2.gz" and "messages-20260301", oldest first. Numbered ones end at a hole.
Strings rotated_since(const Root& root, const std::string& path, std::time_t boot) {
  const auto is_recent = [&](const std::string& file) {
    const auto status = root.status(file);
    return status && S_ISREG(status->st_mode) && status->st_mtime >= boot;
  };
  Strings files = root.find(path + "-[0-9]*");
  std::erase_if(files, std::not_fn(is_recent));
  for (int number = 1;; ++number) {
    const std::string stem = path + "." + std::to_string(number);
    const Strings names{stem, stem + ".gz", stem + ".xz", stem + ".zst"};
    const auto found = std::ranges::find_if(names, is_recent);
    if (found == names.end()) return files;
    files.insert(files.begin(), *found);
  }
}

/// How far the node's local time was behind UTC at `time`. A container's zone is not the host's.
std::optional<std::time_t> seconds_behind_utc(const Root& root, std::time_t time) {
  const std::string zone = root.to_open("/etc/localtime");
  if (zone.empty() || (root.is_live() && !container_sign(root, current_environment()).empty()))
    return std::nullopt;
  // The survey is a process of its own.
  setenv("TZ", (":" + std::filesystem::absolute(zone).string()).c_str(), 1);
  tzset();
  std::tm parts{};
  return localtime_r(&time, &parts) == nullptr ? std::nullopt : std::optional(-parts.tm_gmtoff);
}

LogReading scan_files(const Root& root, const Strings& rotated, const std::string& path,
                      LogScanner scanner) {
  Strings sources;
  for (const std::string& file : rotated) {
    const bool is_whole = scan_rotated(root.to_open(file), scanner);
    scanner.finish();
    if (is_whole) sources.push_back(file);
    if (!is_whole) scanner.forget_start();
  }
  if (!scan_file(root.to_open(path), scanner))
    return {.obstacle = path + ": " + system_error_text()};
  LogReading reading{.log = scanner.finish(),
                     .fabric_manager_version = scanner.fabric_manager_version(),
                     .path = path};
  sources.push_back(path);
  if (reading.log.span) reading.log.sources = sources;
  if (!reading.log.span) reading.obstacle = path + ": it has no kernel messages from this boot";
  return reading;
}

}  // namespace

LogReading read_ring_buffer() {
  return scan_files(Root(), {}, "/dev/kmsg", LogScanner());
}

LogReading read_log_file(const Root& root, const std::string& path) {
  const auto status = root.status(path);
  const std::time_t boot = boot_time(root);
  if (!status) return {};
  if (!S_ISREG(status->st_mode)) return {.obstacle = path + ": not a file"};
  if (status->st_mtime < boot) return {.obstacle = path + ": not written since this boot"};
  // Doubt keeps a fault from being missed. Fabric Manager's are in the kernel's log too.
  const std::time_t doubt = path == fabric_manager_log ? 0 : westernmost_zone;
  const LogScanner scanner(boot, status->st_mtime, seconds_behind_utc(root, boot).value_or(doubt));
  LogReading alone = scan_files(root, {}, path, scanner);
  const Strings rotated = rotated_since(root, path, boot);
  if (rotated.empty() || (alone.log.span && begins_at_boot(*alone.log.span))) return alone;
  LogReading all = scan_files(root, rotated, path, scanner);
  // With the time of the boot hidden, only its first line shows which of them belong to it.
  return boot > 0 || (all.log.span && begins_at_boot(*all.log.span)) ? all : alone;
}

}  // namespace gpuvet::survey
