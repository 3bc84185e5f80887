#include "harness/model/result/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet {
namespace {

constexpr std::string_view journal_marker = "{\"gpuvet_journal\":1}\n";

FileDescriptor open_locked(const std::string& path) {
  FileDescriptor file(open(
      path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666));
  if (!file) throw InputError(fmt::format("{}: cannot be written: {}", path, system_error_text()));
  // Any other error means a file system without locks, which is no reason to refuse.
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(path + ": another gpuvet run is writing this result; use another --output");
  }
  return file;
}

/// With the path to which an earlier journal was moved, if there was one.
std::pair<FileDescriptor, std::string> open_afresh(const std::string& path) {
  FileDescriptor file = open_locked(path);
  if (lseek(file.get(), 0, SEEK_END) == 0) return {std::move(file), ""};
  std::filesystem::path aside = path;
  for (int number = 1; std::filesystem::exists(aside); ++number) {
    aside = std::filesystem::path(path).replace_extension(fmt::format("{}.journal", number));
  }
  std::filesystem::rename(path, aside);
  return {open_locked(path), aside};
}

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)) {
  auto [file, aside] = answer_or_give_up(path_, [own = path_] { return open_afresh(own); });
  file_ = std::make_shared<FileDescriptor>(std::move(file));
  moved_aside_ = std::move(aside);
}

Journal::~Journal() {
  if (!begun_) remove();
}

void Journal::attempt(std::function<void()> work) {
  try {
    if (!is_blocked_) run_or_give_up(path_, file_system_seconds, std::move(work));
  } catch (const InputError&) {
    is_blocked_ = true;
  }
}

void Journal::append(std::string_view text) {
  // Synced, because a faulty GPU can take the machine down.
  attempt([file = file_, own = std::string(text)] {
    if (write_all(file->get(), own)) fdatasync(file->get());
  });
}

void Journal::begin(const Result& planned) {
  begun_ = true;
  append(std::string(journal_marker) + to_json_line(planned));
}

void Journal::add(const Record& finished) {
  append(to_json_line(finished));
}

void Journal::add_interim(const Record& so_far) {
  const std::pair state(static_cast<int>(10 * so_far.seconds / std::max(1.0, duration_of(so_far))),
                        wrong_count(so_far) > 0);
  if (std::exchange(kept_[{so_far.id, so_far.gpus}], state) != state) add(so_far);
}

void Journal::remove() {
  attempt([own = path_] { unlink(own.c_str()); });
}

bool is_journal(std::string_view text) {
  return text.starts_with(journal_marker);
}

Result replay_journal(std::string_view text, const std::string& source) {
  Strings lines = split(text, '\n');
  lines.pop_back();
  if (lines.size() < 2)
    throw InputError(source + ": the journal is truncated before its list of checks");
  auto result = from_json_text<Result>(lines[1], source + ": line 2");
  for (std::size_t i = 2; i < lines.size(); ++i) {
    const std::string place = fmt::format("{}: line {}", source, i + 1);
    auto record = from_json_text<Record>(lines[i], place);
    const auto planned = std::ranges::find_if(result.checks, [&](const Record& each) {
      return each.id == record.id && each.gpus == record.gpus;
    });
    if (planned == result.checks.end()) throw InputError(place + ": a check that was not planned");
    result.run.seconds += record.seconds - planned->seconds;
    *planned = std::move(record);
  }
  require_known_gpus(result, source);
  return result;
}

}  // namespace gpuvet
