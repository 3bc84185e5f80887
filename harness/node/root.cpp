#include "harness/node/root.hpp"

#include <algorithm>
#include <filesystem>

#include "harness/base/files.hpp"

namespace gpuvet {

namespace fs = std::filesystem;

std::string Root::real_path(const std::string& path) const {
  std::error_code error;
  if (is_live()) return fs::canonical(path, error);
  if (path.empty()) return {};
  // As in the kernel, it ends a loop of links.
  int links_left = 40;
  std::string resolved;
  Strings ahead = split(path, '/');
  while (!ahead.empty()) {
    const std::string part = ahead.front();
    ahead.erase(ahead.begin());
    if (part == "..") resolved.erase(std::min(resolved.rfind('/'), resolved.size()));
    if (part.empty() || part == "." || part == "..") continue;
    const std::string next = (resolved + '/').append(part);
    const auto kind = fs::symlink_status(folder_ + next, error);
    if (!fs::exists(kind)) return {};
    if (!fs::is_symlink(kind)) {
      resolved = next;
      continue;
    }
    const std::string target = fs::read_symlink(folder_ + next, error);
    if (error || --links_left < 0) return {};
    if (target.starts_with('/')) resolved.clear();
    const Strings parts = split(target, '/');
    ahead.insert(ahead.begin(), parts.begin(), parts.end());
  }
  return resolved.empty() ? "/" : resolved;
}

std::string Root::to_open(const std::string& path) const {
  if (is_live()) return path;
  const std::string real = real_path(path);
  return real.empty() ? "" : folder_ + real;
}

std::optional<struct stat> Root::status(const std::string& path) const {
  struct stat found{};
  return stat(to_open(path).c_str(), &found) == 0 ? std::optional(found) : std::nullopt;
}

bool Root::has_file(const std::string& path) const {
  const auto found = status(path);
  return found && S_ISREG(found->st_mode);
}

std::string Root::read(const std::string& path) const {
  return read_system_file(to_open(path));
}

std::string Root::link_name(const std::string& path) const {
  const std::string folder = to_open(folder_of(path));
  std::error_code no_link;
  return folder.empty() ? ""
                        : fs::read_symlink(fs::path(folder) / name_in(path), no_link).filename();
}

Strings Root::list(const std::string& folder) const {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator entry(to_open(folder), error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Strings Root::find(const std::string& glob) const {
  Strings paths{""};
  for (const std::string& part : split(glob, '/')) {
    if (part.empty()) continue;
    const bool is_plain = part.find_first_of("*?[") == std::string::npos;
    Strings longer;
    for (const std::string& path : paths) {
      const std::string folder = path + '/';
      for (const std::string& name : is_plain ? Strings{part} : list(folder)) {
        if (is_plain ? has(folder + name) : glob_matches(part, name))
          longer.push_back(folder + name);
      }
    }
    paths = std::move(longer);
  }
  return paths;
}

std::string name_in(const std::string& path) {
  return fs::path(path).filename();
}

std::string folder_of(const std::string& path) {
  return fs::path(path).parent_path();
}

std::string value_in(const Strings& lines, const std::string& key) {
  for (const std::string& line : lines) {
    const auto colon = line.find(':');
    if (colon != std::string::npos && trim(line.substr(0, colon)) == key) {
      return trim(line.substr(colon + 1));
    }
  }
  return {};
}

}  // namespace gpuvet
