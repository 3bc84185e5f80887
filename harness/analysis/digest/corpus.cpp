#include "harness/analysis/digest/corpus.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <deque>
#include <filesystem>
#include <future>
#include <map>
#include <set>
#include <tuple>

#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {
namespace {

namespace fs = std::filesystem;

/// As in `gpuvet fleet . > report.html`, where the shell has made the file already.
bool is_our_output(const fs::path& path) {
  struct stat file{};
  struct stat output{};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_size == 0 && file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

/// Of the folder that `gpuvet cluster` writes, only the newest results count, and each node that
/// was asked must have one.
fs::path results_in(const fs::path& folder, Corpus& corpus) {
  std::error_code ignored;
  fs::path results = folder / results_folder_name;
  if (!fs::is_regular_file(folder / nodes_file_name, ignored) ||
      !fs::is_directory(results, ignored))
    return folder;
  for (const std::string& node : split(read_file(folder / nodes_file_name), '\n')) {
    const fs::path file = results / (trim(node) + ".json");
    if (!trim(node).empty() && !fs::exists(file, ignored))
      corpus.unread.push_back(
          {.path = file, .message = file.string() + ": the node gave no result"});
  }
  return results;
}

void list_folder(const fs::path& folder, Corpus& corpus, std::set<fs::path>& visited) {
  std::error_code error;
  // Links may lead in a circle.
  if (!visited.insert(fs::canonical(folder, error)).second && !error) return;
  std::set<fs::path> entries;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    entries.insert(next->path());
  }
  const auto refuse = [&](const fs::path& path, const std::string& cause) {
    corpus.unread.push_back({.path = path, .message = path.string() + ": " + cause});
  };
  if (error) refuse(folder, "cannot be read: " + error.message());
  for (const fs::path& entry : entries) {
    if (entry.filename().string().starts_with('.') || is_our_output(entry)) continue;
    if (fs::is_directory(entry, error)) {
      list_folder(results_in(entry, corpus), corpus, visited);
    } else if (fs::is_regular_file(entry, error)) {
      corpus.files.push_back(entry);
    } else {
      // Opening a pipe would wait for a writer.
      refuse(entry, "is a broken link, or not a plain file");
    }
  }
}

/// The size and the hash of a file's text.
using Identity = std::pair<std::size_t, std::size_t>;

struct ResultFile {
  Result result;
  Identity identity;
};

ResultFile read_result(const std::string& path, const ResultReader& reader) {
  const std::string text = read_file(path);
  return {.result = reader(text, path), .identity = {text.size(), std::hash<std::string>{}(text)}};
}

void read_files(Corpus& corpus, const ResultReader& reader, Pool& pool, const Digester& digester) {
  // Other threads parse a few files ahead. That also keeps their short-lived pieces out of this
  // thread's heap, which holds what lasts.
  constexpr std::size_t files_ahead = 4;
  std::deque<std::future<ResultFile>> ahead;
  auto next = corpus.files.begin();
  // A copy would narrow an interval as if it were another run.
  std::set<Identity> seen;
  for (const std::string& path : corpus.files) {
    while (ahead.size() < files_ahead && next != corpus.files.end()) {
      ahead.push_back(std::async(read_result, *next++, std::cref(reader)));
    }
    try {
      const ResultFile file = ahead.front().get();
      if (seen.insert(file.identity).second) {
        // Copied, since a copy's lists have no spare room.
        const Digest digest = digester(file.result, path, pool);
        corpus.runs.push_back(digest);
      }
    } catch (const InputError& error) {
      corpus.unread.push_back({.path = path, .message = error.what()});
    }
    ahead.pop_front();
  }
}

/// Each file needs the same few large buffers. Given back to the kernel in between, they would cost
/// a third of the time in page faults.
void keep_freed_memory() {
  constexpr int most_bytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, most_bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * most_bytes);
}

/// "08:02:20Z" must come before "08:02:20.5Z", and equal "08:02:20+00:00".
std::string_view instant_of(const Digest& run) {
  return std::string_view(run.started).substr(0, run.started.find_first_of("Z+"));
}

[[noreturn]] void refuse_empty(const Strings& paths, const Corpus& corpus) {
  if (corpus.unread.empty()) throw InputError(join(paths, ", ") + ": holds no results");
  Strings messages;
  for (const Unread& file : corpus.unread) {
    if (messages.size() < 10) messages.push_back(file.message);
  }
  throw InputError(join(messages, "\n"));
}

}  // namespace

Corpus read_corpus(const Strings& paths, const ResultReader& reader, Pool& pool,
                   const Digester& digester) {
  keep_freed_memory();
  Corpus corpus{.path = paths.front()};
  std::set<fs::path> visited;
  for (const std::string& path : paths) {
    if (access(path.c_str(), F_OK) != 0) {
      throw InputError(fmt::format("{}: cannot be read: {}", path, system_error_text()));
    }
    if (fs::is_directory(path)) {
      corpus.from_folder = true;
      list_folder(results_in(path, corpus), corpus, visited);
    } else {
      corpus.files.push_back(path);
    }
  }
  read_files(corpus, reader, pool, digester);
  if (corpus.runs.empty()) refuse_empty(paths, corpus);
  // Of two results from the same second, the worse counts as the newer.
  sort_stably(corpus.runs, {},
              [](const Digest& run) { return std::pair(instant_of(run), run.verdict); });
  return corpus;
}

void hide_paths(Corpus& corpus) {
  corpus.path.clear();
  int number = 0;
  for (Digest& run : corpus.runs) run.source = fmt::format("file {}", ++number);
  for (Unread& file : corpus.unread) {
    file.path = fmt::format("file {}", ++number);
    // The parser's message quotes the file.
    file.message = file.path + ": its name and the cause are redacted";
  }
}

void refuse_injected(const Corpus& corpus) {
  for (const Digest& run : corpus.runs) {
    if (run.injected.empty()) continue;
    throw InputError(fmt::format("{}: it is from a run with --inject {}, and cannot be a baseline",
                                 run.source, printable(run.injected)));
  }
}

std::vector<const Digest*> without_injected(const Corpus& corpus, Notes& notes) {
  std::vector<const Digest*> runs;
  std::map<std::string, Note> by_host;
  for (const Digest& run : corpus.runs) {
    if (run.injected.empty()) {
      runs.push_back(&run);
      if (by_host.contains(run.hostname)) by_host.at(run.hostname).effect = Effect::info;
      continue;
    }
    const Note first{
        .code = "input.injected", .detail = InjectedRuns{}, .place = {.hostname = run.hostname}};
    Note& note = by_host.try_emplace(run.hostname, first).first->second;
    note.effect = first.effect;
    std::get<InjectedRuns>(note.detail).sources.push_back(run.source);
  }
  for (auto& [hostname, note] : by_host) notes.push_back(std::move(note));
  return runs;
}

Notes unread_notes(const Corpus& corpus) {
  Notes notes;
  for (const Unread& file : corpus.unread) {
    notes.push_back({.code = "input.unreadable", .detail = file, .weight = fault_weight});
  }
  return notes;
}

}  // namespace gpuvet::analysis
