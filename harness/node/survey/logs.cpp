
#include <algorithm>
#include <vector>

#include "harness/node/survey/log_sources.hpp"
#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

void take_events(const LogReading& reading, System& system) {
  system.log.earlier = std::max(system.log.earlier, reading.log.earlier);
  merge_events(system.log.events, reading.log.events);
  if (reading.fabric_manager_version.empty()) return;
  system.fabric_manager.version = reading.fabric_manager_version;
  system.fabric_manager.source = reading.path;
}

bool is_whole(const KernelLog& log) {
  return log.span && begins_at_boot(*log.span);
}

std::optional<std::int64_t> uptime_seconds(const Root& root) {
  return parse_integer(split(root.read("/proc/uptime"), '.').front());
}

}  // namespace

std::time_t boot_time(const Root& root) {
  for (const std::string& line : root.lines("/proc/stat")) {
    if (line.starts_with("btime ")) return parse_integer(trim(line.substr(6))).value_or(0);
  }
  return 0;
}

void read_logs(const Root& root, System& system) {
  KernelLog& all = system.log;
  Strings obstacles;
  const auto take = [&](const LogReading& reading) {
    const KernelLog& part = reading.log;
    std::ranges::copy(part.sources, std::back_inserter(all.sources));
    take_events(reading, system);
    if (!reading.obstacle.empty()) obstacles.push_back(reading.obstacle);
    if (part.span && (!all.span || reaches_further(*part.span, *all.span))) all.span = part.span;
  };
  if (root.is_live()) take(read_ring_buffer());
  // A folder may have been put together by hand, so all of its logs are read.
  const auto wants_more = [&] { return !root.is_live() || !is_whole(all); };
  for (const char* folder : {"/run/log/journal", "/var/log/journal"}) {
    if (wants_more()) take(read_journal(root, folder));
  }
  for (const char* path : {"/var/log/kern.log", "/var/log/syslog", "/var/log/messages"}) {
    if (wants_more()) take(read_log_file(root, path));
  }
  if (wants_more()) {
    // It ends when the boot does, so it covers nothing up to the present.
    LogReading boot_log = read_log_file(root, "/var/log/dmesg");
    boot_log.log.span.reset();
    take(boot_log);
  }
  if (all.span) all.span->to_seconds = uptime_seconds(root);
  if (!all.span) {
    system.unread.push_back("the kernel log: " + (obstacles.empty()
                                                      ? "/var/log has no current kernel log"
                                                      : join(obstacles, "; ")));
  } else if (!is_whole(all)) {
    obstacles.insert(obstacles.begin(), "no log goes back to the boot");
    system.unread.push_back("the start of the kernel log: " + join(obstacles, "; "));
  }

  take_events(read_log_file(root, fabric_manager_log), system);
}

}  // namespace gpuvet::survey
