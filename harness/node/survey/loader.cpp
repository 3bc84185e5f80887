#include "harness/node/survey/loader.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/node/host.hpp"
#include "harness/node/survey/binary_formats.hpp"
#include "harness/node/survey/elf_file.hpp"

namespace gpuvet {
namespace {

/// What Debian's and Red Hat's loaders have built in, taken together.
constexpr std::array default_folders{"/lib/x86_64-linux-gnu",
                                     "/usr/lib/x86_64-linux-gnu",
                                     "/lib/aarch64-linux-gnu",
                                     "/usr/lib/aarch64-linux-gnu",
                                     "/lib64",
                                     "/usr/lib64",
                                     "/lib",
                                     "/usr/lib"};

/// An empty entry is the current folder.
Strings entries_of(std::string list) {
  if (list.empty()) return {};
  std::ranges::replace(list, ';', ':');
  Strings entries = split(list, ':');
  std::ranges::replace(entries, std::string(), std::string("."));
  return entries;
}

Strings expanded(const Strings& lists, const std::string& origin) {
  Strings folders = entries_of(join(lists, ":"));
  for (std::string& folder : folders) {
    for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(token)) folder.replace(0, token.size(), origin);
    }
  }
  return folders;
}

/// A stub has the SONAME of the real library, so that proves nothing.
bool is_stub(const LibraryCopy& copy, const ElfFile& file) {
  if (contains(copy.real_path, "/stubs/")) return true;
  constexpr std::size_t largest_stub = 200'000;
  // WSL's libcuda is a small loader for the Windows driver's.
  if (file.bytes().size() > largest_stub || contains(copy.real_path, "/wsl/")) return false;
  if (contains(file.bytes(), "is a stub library")) return true;
  return copy.version.empty() && name_in(copy.path).starts_with("libcuda.") &&
         !file.dynamic(DT_SONAME).empty() && file.dynamic(DT_NEEDED).empty();
}

}  // namespace

OwnPaths OwnPaths::loading(const Root& root, const std::string& library) const {
  const ElfFile file(root.to_open(library));
  const std::string origin = folder_of(root.real_path(library));
  OwnPaths own{.runpath = expanded(file.dynamic(DT_RUNPATH), origin)};
  if (own.runpath.empty()) own.rpath = expanded(file.dynamic(DT_RPATH), origin);
  own.rpath.insert(own.rpath.end(), rpath.begin(), rpath.end());
  return own;
}

Loader::Loader(const Root& root, const Environment& environment)
    : root_(&root), cache_(root.read("/etc/ld.so.cache")) {
  for (const std::string& word : words(variable("LD_PRELOAD", environment))) {
    for (const std::string& path : split(word, ':'))
      preloads_.push_back({.path = path, .source = "LD_PRELOAD"});
  }
  for (const std::string& path : words(root.read("/etc/ld.so.preload"))) {
    preloads_.push_back({.path = path, .source = "/etc/ld.so.preload"});
  }
  for (const std::string& folder : entries_of(variable("LD_LIBRARY_PATH", environment))) {
    library_path_.push_back(
        {.path = folder, .source = "the entry " + folder + " of LD_LIBRARY_PATH"});
  }
  Strings files = root.find("/etc/ld.so.conf.d/*.conf");
  files.emplace_back("/etc/ld.so.conf");
  for (const std::string& file : files) {
    for (const std::string& line : root.lines(file)) {
      const std::string folder = trim(line.substr(0, line.find('#')));
      if (folder.starts_with('/')) configured_.push_back({.path = folder, .source = file});
    }
  }
}

std::vector<LibraryCopy> Loader::examine(const std::vector<Place>& places) const {
  std::vector<LibraryCopy> found;
  for (const Place& place : places) {
    LibraryCopy copy{
        .path = place.path, .real_path = root_->real_path(place.path), .source = place.source};
    if (!root_->has_file(copy.path) ||
        std::ranges::count(found, copy.real_path, &LibraryCopy::real_path) > 0)
      continue;
    const ElfFile file(root_->to_open(copy.path));
    if (!file.is_readable() || file.is_32_bit()) continue;
    copy.version = first_version_in(name_in(copy.real_path));
    copy.stub = is_stub(copy, file);
    copy.damaged = !copy.stub && !file.is_elf();
    found.push_back(std::move(copy));
  }
  return found;
}

std::vector<LibraryCopy> Loader::copies(const std::string& name, const OwnPaths& own) const {
  std::vector<Place> places;
  const auto add = [&](const std::string& folder, const std::string& source) {
    places.push_back(
        {.path = folder + (folder.ends_with('/') ? "" : "/") + name, .source = source});
  };
  for (const Place& preload : preloads_) {
    if (name_in(preload.path).starts_with(name.substr(0, name.find(".so") + 3)))
      places.push_back(preload);
  }
  if (own.runpath.empty()) {
    for (const std::string& folder : own.rpath) add(folder, "the program's RPATH");
  }
  for (const Place& entry : library_path_) add(entry.path, entry.source);
  for (const std::string& folder : own.runpath) add(folder, "the program's RUNPATH");
  for (const std::string& path : cached_paths(cache_, name)) {
    const auto line = std::ranges::find(configured_, folder_of(path), &Place::path);
    places.push_back({.path = path,
                      .source = line == configured_.end()
                                    ? "/etc/ld.so.cache"
                                    : line->source + ", through /etc/ld.so.cache"});
  }
  // A copy of a node's files may lack the cache; then what it is built from stands in.
  if (!root_->is_live() && cache_.empty()) {
    for (const Place& entry : configured_) add(entry.path, entry.source);
  }
  for (const char* folder : default_folders) add(folder, "the loader's default folders");
  return examine(places);
}

std::vector<LibraryCopy> Loader::copies_in_usual_places(const std::string& name) const {
  Strings folders{"/usr/lib/wsl/lib",
                  "/usr/local/nvidia/lib*",
                  "/usr/lib/*-linux-gnu/nvidia/*",
                  "/usr/lib*/nvidia*",
                  "/run/nvidia/driver/usr/lib/*-linux-gnu",
                  "/run/opengl-driver/lib",
                  "/usr/lib/*-linux-gnu",
                  "/usr/lib64"};
  for (const Place& entry : configured_) folders.push_back(entry.path);
  std::vector<Place> places;
  for (const std::string& folder : folders) {
    // The star finds the versioned file too, where ldconfig has not made the link.
    for (const std::string& path :
         root_->find(fmt::format("{}/{}.[0-9]*", folder, name.substr(0, name.rfind('.'))))) {
      places.push_back({.path = path});
    }
  }
  return examine(places);
}

}  // namespace gpuvet
