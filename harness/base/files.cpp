#include "harness/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "harness/base/file_descriptor.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

std::string system_error_text() {
  return std::generic_category().message(errno);
}

std::string read_file(const std::string& path) {
  // Far above any result, and it ends a read of /dev/zero.
  constexpr std::size_t most_bytes = std::size_t{256} << 20U;
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 65536> block{};
  while (file) {
    const auto count = read(file.get(), block.data(), block.size());
    if (count == 0) return text;
    if (count < 0 && errno != EINTR) break;
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
    if (text.size() > most_bytes) {
      throw InputError(fmt::format("{}: larger than {}", path, bytes_text(most_bytes)));
    }
  }
  throw InputError(fmt::format("{}: cannot be read: {}", path, system_error_text()));
}

std::string read_system_bytes(const std::string& path) {
  try {
    return read_file(path);
  } catch (const InputError&) {
    return {};
  }
}

std::string read_system_file(const std::string& path) {
  return trim(read_system_bytes(path));
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::string executable_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path();
}

OutputFile::OutputFile(const std::string& path) : path_(path) {
  if (path.empty()) throw InputError("the output file's name is empty");
  if (path == "-") refuse_output(path, "give a file; --format json prints the result");
  std::error_code error;
  const auto status = fs::status(path, error);
  if (fs::is_directory(status) || path.ends_with('/')) refuse_output(path, "it is a folder");
  if (fs::exists(status)) {
    if (access(path.c_str(), W_OK) != 0) refuse_output(path, system_error_text());
    is_stream_ = !fs::is_regular_file(status);
    if (is_stream_) return;
    if (fs::is_symlink(path)) path_ = fs::canonical(path);
  }
  // One byte, so that a full disk shows now.
  const bool written = write_all(create_scratch(path_).get(), "\n");
  const std::string cause = system_error_text();
  unlink(scratch_path(path_).c_str());
  if (!written) refuse_output(path, cause);
}

void OutputFile::write(std::string_view text) const {
  if (is_stream_) {
    const FileDescriptor stream(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), text)) refuse_output(path_, system_error_text());
    return;
  }
  const FileDescriptor file = create_scratch(path_);
  const std::string scratch = scratch_path(path_);
  if (!write_all(file.get(), text) || fsync(file.get()) != 0 ||
      rename(scratch.c_str(), path_.c_str()) != 0) {
    const std::string cause = system_error_text();
    unlink(scratch.c_str());
    refuse_output(path_, cause);
  }
}

}  // namespace gpuvet
