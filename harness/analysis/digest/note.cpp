#include "harness/analysis/digest/note.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {

std::string place_text(const Place& place) {
  if (place.gpu_index < 0 || place.gpu == place.hostname) return place.hostname;
  // An imported GPU is known by the name that its table gave it, and not by a position.
  const bool named =
      !place.gpu.empty() && !place.gpu.starts_with("GPU-") && !place.gpu.starts_with("MIG-");
  std::string name = named ? place.gpu : std::to_string(place.gpu_index);
  if (name.starts_with(place.hostname + ":")) name.erase(0, place.hostname.size() + 1);
  return fmt::format("{}, GPU {}", place.hostname, name);
}

void settle(Notes& notes) {
  sort_stably(notes, std::greater{},
              [](const Note& note) { return std::pair(effect_of(note.finding), note.weight); });
  std::map<NoteKind, std::string> first_seen;
  for (Note& note : notes) {
    if (note.check.empty()) continue;
    const auto [root, is_new] = first_seen.try_emplace(kind_of(note), note.check);
    if (!is_new && root->second != note.check) note.finding.caused_by = root->second;
  }
}

Verdict verdict_of(const Notes& notes) {
  Verdict verdict = Verdict::pass;
  for (const Note& note : notes) verdict = std::max(verdict, verdict_for(effect_of(note.finding)));
  return verdict;
}

std::string some_of(const Strings& names, std::size_t most, std::string_view separator) {
  if (names.size() <= most) return join(names, separator);
  const Strings first(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(most));
  return fmt::format("{} and {} more", join(first, separator), names.size() - most);
}

}  // namespace gpuvet::analysis
