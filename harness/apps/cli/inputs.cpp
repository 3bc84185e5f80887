#include "harness/apps/cli/inputs.hpp"

#include <filesystem>

#include "harness/apps/cli/output.hpp"
#include "harness/base/files.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/result/journal.hpp"
#include "harness/model/result/redact.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet::cli {
namespace {

Result from_journal(const std::string& text, const std::string& path, const Catalogue& catalogue) {
  const Result replayed = replay_journal(text, path);

  return gpuvet::judge(replayed, stored_policy(replayed), catalogue);
}

void tell_of_journal(const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(journal_path(path), ignored)) {
    tell(journal_path(path) + " holds a run that has not ended; give that path to read it");
  }
}

}  // namespace

Policy stored_policy(const Result& result) {
  return result.policy ? *result.policy : with_defaults();
}

Result load_result(const std::string& path, const Catalogue& catalogue) {
  tell_of_journal(path);
  const std::string text = read_file(path);
  return is_journal(text) ? from_journal(text, path, catalogue) : parse_result(text, path);
}

Result as_shown(Result result, const Arguments& arguments) {
  if (!arguments.redact) return result;
  return redacted(std::move(result), variable("GPUVET_REDACT_KEY"));
}

analysis::Corpus load_corpus(const Strings& paths, const Arguments& arguments,
                             const Catalogue& catalogue, analysis::Pool& pool) {
  const auto reader = [&](const std::string& text, const std::string& path) {
    return as_shown(
        is_journal(text) ? from_journal(text, path, catalogue) : parse_result(text, path),
        arguments);
  };
  analysis::Corpus corpus = analysis::read_corpus(paths, reader, pool);
  if (!corpus.from_folder) std::ranges::for_each(paths, tell_of_journal);
  for (const std::string& file : corpus.files) require_distinct(arguments.output, file);
  for (const analysis::Unread& file : corpus.unread) tell(file.message);
  if (arguments.redact) hide_paths(corpus);
  return corpus;
}

}  // namespace gpuvet::cli
