#pragma once

#include <optional>
#include <string>

#include "harness/analysis/digest/corpus.hpp"
#include "harness/apps/cli/commands.hpp"

namespace gpuvet::cli {

Policy stored_policy(const Result& result);

/// A result as it was stored, or what a killed run's journal holds of one.
Result load_result(const std::string& path, const Catalogue& catalogue);

/// For every command that goes by a result's statuses, since none that is stored is trusted.
Result judged_by_own_policy(Result result, const Catalogue& catalogue);

/// The result itself, unless --redact was given.
Result as_shown(Result result, const Arguments& arguments);

struct CorpusHooks {
  /// Sees each judged result with its file's text and path, on several threads at once.
  std::function<void(const Result&, const std::string&, const std::string&)> observe;
  analysis::Digester digest = analysis::digest_of;
};

/// The results under `paths`, each judged by `site` on top of its own policy, and redacted if that
/// was asked for. It names the unreadable files on standard error, and refuses an --output that is
/// one of the files.
analysis::Corpus load_corpus(const Strings& paths, const std::optional<Policy>& site,
                             const Arguments& arguments, const Catalogue& catalogue,
                             analysis::Pool& pool, const CorpusHooks& hooks = {});

}  // namespace gpuvet::cli
