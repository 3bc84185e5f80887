#include <filesystem>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/apps/cli/baselines.hpp"
#include "harness/apps/cli/conclusion.hpp"
#include "harness/apps/cli/inputs.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/merge.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/derived_policy.hpp"
#include "harness/model/result/journal.hpp"
#include "harness/model/result/result_file.hpp"
#include "harness/output/export/evidence.hpp"

/// The commands that read stored results and policies.
namespace gpuvet::cli {
namespace {

std::string validated_kind(const std::string& path, const Catalogue& catalogue) {
  const std::string text = read_file(path);
  if (is_journal(text)) {
    replay_journal(text, path);
    return "journal";
  }
  const FileKind kind = kind_of(stored_json(text, path));
  if (kind == FileKind::result) parse_result(text, path);
  if (kind == FileKind::baseline) parse_baseline(text, path);
  if (kind == FileKind::policy) parse_policy(text, path, catalogue);
  return name_of(kind);
}

/// What --policy, --baseline and --expect-gpus change in the judging of stored results.
class Rejudging {
 public:
  Rejudging(const Arguments& arguments, const Catalogue& catalogue)
      : arguments_(&arguments), catalogue_(&catalogue), conclusion_(arguments) {
    require_distinct(arguments.output, arguments.policy);
    require_distinct(arguments.output, arguments.baseline);
    if (!arguments.policy.empty()) policy_ = load_policy(arguments.policy, catalogue);
    if (!arguments.baseline.empty()) baseline_ = load_baseline(arguments.baseline, catalogue);
  }

  [[nodiscard]] Result judged(const std::string& path) const {
    require_distinct(arguments_->output, path);
    Result result = load_result(path, *catalogue_);
    const Policy stored = stored_policy(result);
    Policy policy = policy_.value_or(stored);
    // Like the count, a baseline outlasts a change of policy.
    policy.baseline = baseline_ ? baseline_ : stored.baseline;
    if (arguments_->expected_gpus) result.run.expected_gpus = arguments_->expected_gpus;
    if (arguments_->expected_gpus || !policy.gpu_count) policy.gpu_count = result.run.expected_gpus;
    return gpuvet::judge(std::move(result), std::move(policy), *catalogue_);
  }

  [[nodiscard]] int conclude(const Result& result) const {
    return conclusion_.reach(result, succeeds([&] {
                               if (const auto& path = arguments_->output)
                                 OutputFile(*path).write(to_json_document(result));
                             }));
  }

 private:
  const Arguments* arguments_;
  const Catalogue* catalogue_;
  Conclusion conclusion_;
  std::optional<Policy> policy_;
  std::optional<Baseline> baseline_;
};

}  // namespace

int show(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.file);
  const Result result = as_shown(load_result(arguments.file, catalogue), arguments);
  const Style style = arguments.output ? Style{} : Style::of(STDOUT_FILENO);
  deliver(result_text(result, arguments.format, style), arguments.output);
  return exit_pass;
}

int judge(const Arguments& arguments, const Catalogue& catalogue) {
  const Rejudging rejudging(arguments, catalogue);
  return rejudging.conclude(rejudging.judged(arguments.file));
}

int merge(const Arguments& arguments, const Catalogue& catalogue) {
  const Rejudging rejudging(arguments, catalogue);
  std::vector<Result> parts;
  parts.reserve(arguments.files.size());
  for (const std::string& path : arguments.files) parts.push_back(rejudging.judged(path));
  return rejudging.conclude(merged(std::move(parts), catalogue));
}

int evidence(const Arguments& arguments, const Catalogue& catalogue) {
  const Result result = as_shown(load_result(arguments.file, catalogue), arguments);
  // A result is named after its node.
  const std::string stem =
      arguments.redact ? "redacted" : std::filesystem::path(arguments.file).stem();
  const std::string path = arguments.output.value_or(stem + "-evidence.tar.gz");
  require_distinct(path, arguments.file);
  OutputFile(path).write(tar_gz("gpuvet-evidence", exports::evidence_files(result, catalogue)));
  if (!result.run.injected.empty())
    tell("the fault in this result was injected with --inject, and the archive says so");
  tell("the evidence is in " + path);
  return exit_pass;
}

int policy(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.file);
  deliver(
      derive_policy_text(judged_by_own_policy(load_result(arguments.file, catalogue), catalogue),
                         arguments.file, arguments.order),
      arguments.output);
  return exit_pass;
}

int validate(const Arguments& arguments, const Catalogue& catalogue) {
  int code = exit_pass;
  for (const std::string& path : arguments.files) {
    try {
      print_lines(printable(path) + ": a valid " + validated_kind(path, catalogue) + '\n');
    } catch (const InputError& error) {
      tell(error.what());
      code = exit_usage;
    }
  }
  return code;
}

}  // namespace gpuvet::cli
