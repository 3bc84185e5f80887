#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <system_error>

#include "harness/base/escape.hpp"
#include "harness/node/shared_library.hpp"
#include "harness/node/survey/log_scanner.hpp"
#include "harness/node/survey/log_sources.hpp"

namespace gpuvet::survey {
namespace {

/// An open sd_journal; see sd-journal(3). Calls give a negative errno when they fail.
class SystemdJournal {
 public:
  explicit SystemdJournal(const SharedLibrary& library) : library_(&library) {}
  SystemdJournal(const SystemdJournal&) = delete;
  SystemdJournal& operator=(const SystemdJournal&) = delete;
  ~SystemdJournal() { library_->symbol<void(void*)>("sd_journal_close")(handle_); }

  int open(const std::string& folder) {
    return library_->symbol<int(void**, const char*, int)>("sd_journal_open_directory")(
        &handle_, folder.c_str(), 0);
  }

  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    return library_->symbol<int(void*, Arguments...)>(name)(handle_, arguments...);
  }

  void keep_only(const std::string& match) const {
    call("sd_journal_add_match", match.c_str(), match.size());
  }

  /// Of the present entry; empty if it lacks that.
  [[nodiscard]] std::string field(const std::string& name) const {
    const char* data = nullptr;
    std::size_t size = 0;
    if (call("sd_journal_get_data", name.c_str(), &data, &size) < 0) return {};
    return std::string(data, size).substr(name.size() + 1);
  }

 private:
  const SharedLibrary* library_;
  void* handle_ = nullptr;
};

/// Where the kernel's own is hidden, that of the newest entry.
std::string boot_of(const Root& root, const SystemdJournal& journal) {
  std::string boot = replaced(root.read("/proc/sys/kernel/random/boot_id"), "-", "");
  if (!boot.empty()) return boot;
  journal.call("sd_journal_seek_tail");
  return journal.call("sd_journal_previous") > 0 ? journal.field("_BOOT_ID") : "none";
}

}  // namespace

LogReading read_journal(const Root& root, const std::string& folder) {
  if (root.list(folder).empty()) return {};
  const SharedLibrary library("libsystemd.so.0");
  if (!library) return {.obstacle = folder + ": " + library.facts().error};
  SystemdJournal journal(library);
  if (const int code = journal.open(root.to_open(folder)); code < 0) {
    return {.obstacle = folder + ": " + std::generic_category().message(-code)};
  }
  journal.keep_only("_BOOT_ID=" + boot_of(root, journal));
  journal.keep_only("_TRANSPORT=kernel");
  journal.call("sd_journal_seek_head");
  LogScanner scanner;
  int step = 0;
  while ((step = journal.call("sd_journal_next")) > 0) {
    // The entry's own stamp is of when journald read it.
    const auto microseconds = parse_integer(journal.field("_SOURCE_MONOTONIC_TIMESTAMP"));
    const std::string stamp = microseconds ? fmt::format("[{}.0] ", *microseconds / 1'000'000) : "";
    scanner.feed(stamp + journal.field("MESSAGE") + '\n');
  }
  LogReading reading{.log = scanner.finish()};
  if (reading.log.span) reading.log.sources = {folder};
  if (step < 0) {
    reading.log.span.reset();
    reading.obstacle = folder + ": " + std::generic_category().message(-step);
  } else if (!reading.log.span) {
    reading.obstacle = folder + ": it shows this user no kernel messages from this boot";
  }
  return reading;
}

}  // namespace gpuvet::survey
