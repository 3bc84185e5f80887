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

void tell_of_journal(const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(journal_path(path), ignored)) {
    tell(journal_path(path) + " holds a run that has not ended; give that path to read it");
  }
}

}  // namespace

Policy stored_policy(const Result& result) {
  Policy policy = result.policy ? *result.policy : with_defaults();
  if (!policy.gpu_count) policy.gpu_count = result.run.expected_gpus;
  return policy;
}

Result judged_by_own_policy(Result result, const Catalogue& catalogue) {
  Policy policy = stored_policy(result);
  return gpuvet::judge(std::move(result), std::move(policy), catalogue);
}

Result load_result(const std::string& path, const Catalogue& catalogue) {
  tell_of_journal(path);
  const std::string text = read_file(path);
  return is_journal(text) ? judged_by_own_policy(replay_journal(text, path), catalogue)
                          : parse_result(text, path);
}

Result as_shown(Result result, const Arguments& arguments) {
  if (!arguments.redact) return result;
  return redacted(std::move(result), variable("GPUVET_REDACT_KEY"));
}

analysis::Corpus load_corpus(const Strings& paths, const std::optional<Policy>& site,
                             const Arguments& arguments, const Catalogue& catalogue,
                             analysis::Pool& pool, const CorpusHooks& hooks) {
  const auto reader = [&](const std::string& text, const std::string& path) {
    Result result = is_journal(text) ? replay_journal(text, path) : parse_result(text, path);
    Policy policy = site ? combined(*site, stored_policy(result)) : stored_policy(result);
    result = as_shown(gpuvet::judge(std::move(result), std::move(policy), catalogue), arguments);
    if (hooks.observe) hooks.observe(result, text, path);
    return result;
  };
  analysis::Corpus corpus = analysis::read_corpus(paths, reader, pool, hooks.digest);
  if (!corpus.from_folder) std::ranges::for_each(paths, tell_of_journal);
  for (const std::string& file : corpus.files) require_distinct(arguments.output, file);
  for (const analysis::Unread& file : corpus.unread) tell(file.message);
  if (arguments.redact) hide_paths(corpus);
  return corpus;
}

}  // namespace gpuvet::cli
