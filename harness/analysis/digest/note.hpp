#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "harness/model/result/result.hpp"

namespace gpuvet::analysis {

/// A node, or one GPU of it. All is empty for what concerns many nodes.
struct Place {
  std::string hostname;
  /// The UUID.
  std::string gpu;
  int gpu_index = -1;
};

/// "node7, GPU 3".
std::string place_text(const Place& place);

/// A finding, and what it is about.
struct Note {
  Finding finding;
  Place place;
  std::string check;
  std::string metric;
  /// Of notes with the same effect, the heavier comes first. For a figure it is the loss.
  double weight = 0;
};
using Notes = std::vector<Note>;

/// Outweighs any loss.
inline constexpr double fault_weight = 1e3;

/// Notes of one kind are about one place, and have one code and effect.
using NoteKind = std::tuple<std::string, int, std::string, Effect>;
inline NoteKind kind_of(const Note& note) {
  return {note.place.hostname, note.place.gpu_index, note.finding.code, effect_of(note.finding)};
}

/// Puts the worst first. Where one place has the same finding in several checks, the later ones
/// point to the first.
void settle(Notes& notes);

Verdict verdict_of(const Notes& notes);

/// "a, b, c and 5 more".
std::string some_of(const Strings& names, std::size_t most = 8, std::string_view separator = ", ");

}  // namespace gpuvet::analysis
