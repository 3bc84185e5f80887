#pragma once

#include <vector>

#include "harness/base/environment.hpp"
#include "harness/model/facts/software.hpp"
#include "harness/node/root.hpp"

namespace gpuvet {

/// The folders that a program itself adds to the search.
struct OwnPaths {
  Strings rpath;
  Strings runpath;

  /// Those of a library that this program loads. DT_RPATH is inherited, and DT_RUNPATH is not.
  [[nodiscard]] OwnPaths loading(const Root& root, const std::string& library) const;
};

/// Works out what ld.so would take, without loading anything.
class Loader {
 public:
  Loader(const Root& root, const Environment& environment);

  /// Each distinct file, in the loader's order.
  [[nodiscard]] std::vector<LibraryCopy> copies(const std::string& name,
                                                const OwnPaths& own = {}) const;
  /// Those in the folders where drivers are put, whether or not the loader looks there.
  [[nodiscard]] std::vector<LibraryCopy> copies_in_usual_places(const std::string& name) const;

 private:
  struct Place {
    std::string path;
    std::string source;
  };
  [[nodiscard]] std::vector<LibraryCopy> examine(const std::vector<Place>& places) const;

  const Root* root_;
  std::vector<Place> preloads_;
  std::vector<Place> library_path_;
  std::string cache_;
  /// The folders of ld.so.conf, with the file that names each.
  std::vector<Place> configured_;
};

}  // namespace gpuvet
