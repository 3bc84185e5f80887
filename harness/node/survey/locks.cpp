#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/node/survey/parts.hpp"

namespace gpuvet::survey {
namespace {

/// By the mode alone. Root could override it, but then root's verdict would not be a user's.
bool is_writable(const struct stat& file) {
  if (file.st_uid == geteuid()) return (file.st_mode & S_IWUSR) != 0;
  return (file.st_mode & (group_member(file.st_gid) != 0 ? S_IWGRP : S_IWOTH)) != 0;
}

/// fs.protected_regular refuses even root another user's file in a sticky folder.
bool is_protected(const Root& root, const std::string& path, const struct stat& file) {
  const auto folder = root.status(folder_of(path));
  return S_ISREG(file.st_mode) && folder && (folder->st_mode & S_ISVTX) != 0 &&
         file.st_uid != geteuid() && file.st_uid != folder->st_uid &&
         parse_integer(root.read("/proc/sys/fs/protected_regular")) > 0;
}

}  // namespace

void read_locks(const Root& root, const Environment& environment, Profiling& profiling) {
  std::string temporary = variable("TMPDIR", environment);
  if (temporary.empty() || (!root.is_live() && !root.has(temporary))) temporary = "/tmp";
  const std::string folder = temporary + "/nvidia/nsight_compute";
  // ncu leaves its locks behind on purpose, so that one exists proves nothing.
  Strings paths{temporary + "/nsight-compute-lock", root.has(folder) ? folder : folder_of(folder)};
  for (const std::string& name : root.list(folder)) {
    if (name.starts_with("lock")) paths.push_back(fmt::format("{}/{}", folder, name));
  }
  for (const std::string& path : paths) {
    const auto file = root.status(path);
    if (!file) continue;
    const bool guarded = is_protected(root, path, *file);
    const bool misplaced = S_ISDIR(file->st_mode) && contains(name_in(path), "lock");
    if (is_writable(*file) && !guarded && !misplaced) continue;
    profiling.unwritable_locks.push_back(fmt::format(
        "{}: {}mode {:04o}, owner {}{}", path, misplaced ? "a folder, " : "",
        file->st_mode & 07777U, file->st_uid, guarded ? ", under fs.protected_regular" : ""));
  }
}

}  // namespace gpuvet::survey
