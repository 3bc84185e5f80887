#include "harness/model/result/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet {
namespace {

constexpr std::string_view journal_marker = "{\"gpuvet_journal\":1}\n";

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)) {
  open_locked();
  if (lseek(file_.get(), 0, SEEK_END) == 0) return;
  std::filesystem::path aside = path_;
  for (int number = 1; std::filesystem::exists(aside); ++number) {
    aside = std::filesystem::path(path_).replace_extension(fmt::format("{}.journal", number));
  }
  std::filesystem::rename(path_, aside);
  moved_aside_ = aside;
  open_locked();
}

Journal::~Journal() {
  if (!begun_) remove();
}

void Journal::open_locked() {
  file_ = FileDescriptor(
      open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file_) {
    throw InputError(fmt::format("{}: cannot be written: {}", path_, system_error_text()));
  }
  // Any other error means a file system without locks, which is no reason to refuse.
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(path_ + ": another gpuvet run is writing this result; use another --output");
  }
}

void Journal::append(std::string_view text) {
  // Synced, because a faulty GPU can take the machine down.
  if (write_all(file_.get(), text)) fdatasync(file_.get());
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
  unlink(path_.c_str());
}

bool is_journal(std::string_view text) {
  return text.starts_with(journal_marker);
}

Result replay_journal(std::string_view text, const std::string& source) {
  Strings lines = split(text, '\n');
  lines.pop_back();
  if (lines.size() < 2) throw InputError(source + ": the journal ends before its plan does");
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
