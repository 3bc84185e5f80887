#include "harness/analysis/digest/note.hpp"

#include <map>

#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {

Effect usual_effect(const std::string& code) {
  return effect_of(finding(code, {}));
}

void rank(Notes& notes) {
  sort_stably(notes, std::greater{},
              [](const Note& note) { return std::pair(note.effect, note.weight); });
  std::map<NoteKind, std::string> first_seen;
  for (Note& note : notes) {
    if (note.check.empty()) continue;
    const auto [root, is_new] = first_seen.try_emplace(kind_of(note), note.check);
    if (!is_new && root->second != note.check) note.caused_by = root->second;
  }
}

Verdict verdict_of(const Notes& notes) {
  Verdict verdict = Verdict::pass;
  for (const Note& note : notes) verdict = std::max(verdict, verdict_for(note.effect));
  return verdict;
}

}  // namespace gpuvet::analysis
