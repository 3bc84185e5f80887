#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/analysis/digest/note.hpp"

namespace gpuvet::analysis {

/// In the folder that `gpuvet cluster` writes.
inline constexpr const char* results_folder_name = "results";
inline constexpr const char* nodes_file_name = "nodes.txt";

/// The results under some paths.
struct Corpus {
  /// Oldest first.
  std::vector<Digest> runs;
  std::vector<Unread> unread;
  /// Every file that was found, read or not.
  Strings files;
  bool from_folder = false;
  /// The first that was given. Empty once paths are hidden.
  std::string path;
};

/// Makes a result of a file's text and path, on several threads at once. Throws InputError,
/// starting with the path.
using ResultReader = std::function<Result(const std::string&, const std::string&)>;

using Digester = std::function<Digest(const Result&, const std::string&, Pool&)>;

/// Reads files, and folders with all below them except what is hidden. Copies of one file count
/// once. Throws InputError for a path that does not exist, and if nothing could be read.
Corpus read_corpus(const Strings& paths, const ResultReader& reader, Pool& pool,
                   const Digester& digester = digest_of);

/// Replaces the names of files, which often hold a host's name, by numbers.
void hide_paths(Corpus& corpus);

/// Throws InputError if a fault was injected into one of the runs.
void refuse_injected(const Corpus& corpus);

/// The runs that had no fault injected. The others say nothing of a node, so it gets a note, and is
/// untested until it has a later run.
std::vector<const Digest*> without_injected(const Corpus& corpus, Notes& notes);

/// A note for each file that was not read.
Notes unread_notes(const Corpus& corpus);

}  // namespace gpuvet::analysis
