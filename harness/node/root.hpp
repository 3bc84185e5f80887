#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "harness/base/text.hpp"

namespace gpuvet {

/// A node's files: this machine's, or those under --root. Paths are as the node spells them, and
/// neither a symbolic link nor ".." leads out of the folder.
class Root {
 public:
  Root() = default;
  explicit Root(std::string folder) : folder_(std::move(folder)) {}

  /// Only then may anything be loaded or run.
  [[nodiscard]] bool is_live() const { return folder_.empty(); }

  /// With symbolic links followed; empty if there is no such file.
  [[nodiscard]] std::string real_path(const std::string& path) const;
  /// The path under which this process can open it; empty if there is no such file.
  [[nodiscard]] std::string to_open(const std::string& path) const;

  [[nodiscard]] std::optional<struct stat> status(const std::string& path) const;
  [[nodiscard]] bool has(const std::string& path) const { return status(path).has_value(); }
  [[nodiscard]] bool has_file(const std::string& path) const;
  /// Trimmed; empty where it cannot be read.
  [[nodiscard]] std::string read(const std::string& path) const;
  [[nodiscard]] Strings lines(const std::string& path) const { return split(read(path), '\n'); }
  /// The last part of a symbolic link's target, which need not exist.
  [[nodiscard]] std::string link_name(const std::string& path) const;

  /// The names in a folder, sorted.
  [[nodiscard]] Strings list(const std::string& folder) const;
  /// The paths that exist and fit, sorted. Any part may hold a glob.
  [[nodiscard]] Strings find(const std::string& glob) const;

 private:
  std::string folder_;
};

std::string name_in(const std::string& path);
std::string folder_of(const std::string& path);

/// For lines of "Key: value", as /proc has them. Empty if there is no such key.
std::string value_in(const Strings& lines, const std::string& key);

}  // namespace gpuvet
