#include <filesystem>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/apps/cli/baselines.hpp"
#include "harness/apps/cli/conclusion.hpp"
#include "harness/apps/cli/inputs.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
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

int judge_again(Result result, const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.policy);
  require_distinct(arguments.output, arguments.baseline);
  const Conclusion conclusion(arguments);
  Policy policy = stored_policy(result);
  // Like the count, a baseline outlasts a change of policy.
  const auto stored_baseline = policy.baseline;
  if (!arguments.policy.empty()) policy = load_policy(arguments.policy, catalogue);
  policy.baseline =
      arguments.baseline.empty() ? stored_baseline : load_baseline(arguments.baseline);
  if (arguments.expected_gpus) result.run.expected_gpus = arguments.expected_gpus;
  if (arguments.expected_gpus || !policy.gpu_count) policy.gpu_count = result.run.expected_gpus;
  result = gpuvet::judge(std::move(result), policy, catalogue);
  if (arguments.output) OutputFile(*arguments.output).write(to_json_document(result));
  return conclusion.reach(result);
}

}  // namespace

int show(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.file);
  const Result result = as_shown(load_result(arguments.file, catalogue), arguments);
  const Style style = arguments.output ? Style{} : Style::of(STDOUT_FILENO);
  deliver(result_text(result, arguments.format, style), arguments.output);
  return exit_pass;
}

int judge(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.file);
  return judge_again(load_result(arguments.file, catalogue), arguments, catalogue);
}

int merge(const Arguments& arguments, const Catalogue& catalogue) {
  std::vector<Result> parts;
  for (const std::string& path : arguments.files) {
    require_distinct(arguments.output, path);
    parts.push_back(load_result(path, catalogue));
  }
  return judge_again(merged(std::move(parts), catalogue), arguments, catalogue);
}

int evidence(const Arguments& arguments, const Catalogue& catalogue) {
  const Result result = load_result(arguments.file, catalogue);
  const std::string path = arguments.output.value_or(
      std::filesystem::path(arguments.file).stem().string() + "-evidence.tar.gz");
  require_distinct(path, arguments.file);
  OutputFile(path).write(tar_gz("gpuvet-evidence", exports::evidence_files(result, catalogue)));
  if (!result.run.injected.empty())
    tell("the fault in this result was injected, and the pack says so");
  tell("the evidence is in " + path);
  return exit_pass;
}

int policy(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.file);
  deliver(derive_policy_text(load_result(arguments.file, catalogue), arguments.file),
          arguments.output);
  return exit_pass;
}

int validate(const Arguments& arguments, const Catalogue& catalogue) {
  int code = exit_pass;
  for (const std::string& path : arguments.files) {
    try {
      print(printable(path) + ": a valid " + validated_kind(path, catalogue) + '\n');
    } catch (const InputError& error) {
      tell(error.what());
      code = exit_usage;
    }
  }
  return code;
}

}  // namespace gpuvet::cli
