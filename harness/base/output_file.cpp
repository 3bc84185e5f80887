#include "harness/base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "harness/base/file_descriptor.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

namespace fs = std::filesystem;

/// For a FIFO's reader to come, and to take the text.
constexpr double reader_seconds = 10;

[[noreturn]] void refuse_output(const std::string& path, const std::string& cause) {
  throw InputError(fmt::format("{}: cannot be written: {}", path, cause));
}

std::string scratch_path(const std::string& path) {
  return fmt::format("{}.{}.part", path, getpid());
}

FileDescriptor create_scratch(const std::string& path) {
  const std::string scratch = scratch_path(path);
  unlink(scratch.c_str());
  FileDescriptor file(open(scratch.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) refuse_output(path, system_error_text());
  return file;
}

void replace_file(const std::string& path, std::string_view text) {
  const FileDescriptor file = create_scratch(path);
  const std::string scratch = scratch_path(path);
  if (!write_all(file.get(), text) || fsync(file.get()) != 0 ||
      rename(scratch.c_str(), path.c_str()) != 0) {
    const std::string cause = system_error_text();
    unlink(scratch.c_str());
    refuse_output(path, cause);
  }
}

/// For /dev/stdout, /dev/fd/3 and links to them. Only the descriptor itself keeps the shell's ">>",
/// and its place in the file.
std::optional<int> descriptor_behind(fs::path link) {
  std::error_code error;
  for (int hops = 0; hops < 8 && fs::is_symlink(link, error); ++hops) {
    if (fs::equivalent(link.parent_path(), "/proc/self/fd", error))
      return leading_number(link.filename().string());
    link = link.parent_path() / fs::read_symlink(link, error);
  }
  return std::nullopt;
}

}  // namespace

OutputFile::Target OutputFile::examine(const std::string& path) {
  if (path.empty()) throw InputError("the output file's name is empty");
  if (path == "-") refuse_output(path, "give a file; --format json prints the result");
  std::error_code error;
  const auto status = fs::status(path, error);
  if (fs::is_directory(status) || path.ends_with('/')) refuse_output(path, "it is a folder");
  if (const auto descriptor = descriptor_behind(path)) {
    if ((fcntl(*descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
      refuse_output(path, "it is open only for reading");
    return {.path = path, .is_stream = true, .descriptor = descriptor};
  }
  Target target{.path = path};
  if (fs::exists(status)) {
    if (access(path.c_str(), W_OK) != 0) refuse_output(path, system_error_text());
    if (!fs::is_regular_file(status)) return {.path = path, .is_stream = true};
    if (fs::is_symlink(path)) target.path = fs::canonical(path);
  }
  // One byte, so that a full disk shows now.
  const bool written = write_all(create_scratch(target.path).get(), "\n");
  const std::string cause = system_error_text();
  unlink(scratch_path(target.path).c_str());
  if (!written) refuse_output(path, cause);
  return target;
}

OutputFile::OutputFile(const std::string& path)
    : target_(answer_or_give_up(path, [path] { return examine(path); })) {}

void OutputFile::write(std::string_view text) const {
  double seconds = target_.is_stream ? reader_seconds : file_system_seconds;
  // A pager may take its time.
  if (target_.descriptor) seconds = until_interrupted;
  run_or_give_up(target_.path, seconds, [target = target_, own = std::string(text)] {
    if (!target.is_stream) {
      replace_file(target.path, own);
      return;
    }
    const FileDescriptor stream(target.descriptor
                                    ? fcntl(*target.descriptor, F_DUPFD_CLOEXEC, 0)
                                    : open(target.path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), own)) refuse_output(target.path, system_error_text());
  });
}

}  // namespace gpuvet
