#include <filesystem>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/judge/judge.hpp"
#include "harness/policy/derive.hpp"
#include "harness/policy/policy_file.hpp"
#include "harness/result/codec.hpp"
#include "harness/result/journal.hpp"
#include "harness/result/result_file.hpp"
#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"

/// The commands that read stored results and policies.
namespace gpuvet::cli {
namespace {

Policy stored_policy(const Result& result) {
  return result.policy ? *result.policy : with_defaults();
}

/// A result, or what a killed run's journal holds of one.
Result load_result(const std::string& path, const Catalogue& catalogue) {
  if (std::error_code ignored; std::filesystem::exists(journal_path(path), ignored)) {
    tell(journal_path(path) + " holds a run that has not ended; give that path to read it");
  }
  const std::string text = read_file(path);
  if (!is_journal(text)) return parse_result(text, path);
  const Result replayed = replay_journal(text, path);
  return gpuvet::judge(replayed, stored_policy(replayed), catalogue);
}

std::string validated_kind(const std::string& path, const Catalogue& catalogue) {
  const std::string text = read_file(path);
  if (is_journal(text)) {
    replay_journal(text, path);
    return "journal";
  }
  if (looks_like_result(text, path)) {
    parse_result(text, path);
    return "result";
  }
  parse_policy(text, path, catalogue);
  return "policy";
}

}  // namespace

int show(const Arguments& arguments, const Catalogue& catalogue) {
  print_result(load_result(arguments.file, catalogue), arguments.format);
  return exit_pass;
}

int judge(const Arguments& arguments, const Catalogue& catalogue) {
  require_distinct(arguments.output, arguments.policy);
  Result result = load_result(arguments.file, catalogue);
  Policy policy =
      arguments.policy.empty() ? stored_policy(result) : load_policy(arguments.policy, catalogue);
  if (arguments.expected_gpus) result.run.expected_gpus = arguments.expected_gpus;
  if (arguments.expected_gpus || !policy.gpu_count) policy.gpu_count = result.run.expected_gpus;
  result = gpuvet::judge(std::move(result), policy, catalogue);
  if (arguments.output) OutputFile(*arguments.output).write(to_json_document(result));
  print_result(result, arguments.format);
  return exit_code(result.verdict);
}

int policy(const Arguments& arguments, const Catalogue& catalogue) {
  const std::string text =
      derive_policy_text(load_result(arguments.file, catalogue), arguments.file);
  require_distinct(arguments.output, arguments.file);
  if (arguments.output) {
    OutputFile(*arguments.output).write(text);
  } else {
    print(text);
  }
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
