#include <fmt/format.h>

#include "harness/apps/cli/commands.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/input_error.hpp"
#include "harness/import/import_file.hpp"
#include "harness/import/nodes.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/policy/defaults.hpp"
#include "harness/output/report/actions.hpp"
#include "harness/output/report/catalogue_text.hpp"

namespace gpuvet::cli {
namespace {

/// What `import` finds in a line of the kernel's or of nvidia-smi's, but for its being one line.
std::string findings_in(const std::string& line, const Catalogue& catalogue) {
  std::string text;
  for (Result& result : results_by_node(import_bytes(line, "line").parts, catalogue)) {
    for (const Action& action :
         actions_of(gpuvet::judge(std::move(result), with_defaults(), catalogue))) {
      if (!action.where.empty() && action.finding.code != "inventory.report_partial")
        text += action_text(action, Style::of(STDOUT_FILENO));
    }
  }
  return trim(text);
}

std::string errors_in(const std::string& text) {
  const NamedErrors named = errors_named_in(text);
  Strings parts;
  for (const LibraryError& error : named.errors)
    parts.push_back(explanation(error, Style::of(STDOUT_FILENO)));
  for (const NamedXid xid : named.xids) parts.push_back(explanation(xid, Style::of(STDOUT_FILENO)));
  return trim(join(parts, "\n"));
}

}  // namespace

int explain(const Arguments& arguments, const Catalogue& catalogue) {
  const std::string topic = trim(join(arguments.topic, " "));
  if (const Descriptor* check = find_check(catalogue, topic)) {
    print(explanation(*check, with_defaults(), Style::of(STDOUT_FILENO)));
    return exit_pass;
  }
  if (const FindingKind* kind = find_finding_kind(topic)) {
    print(explanation(*kind, Style::of(STDOUT_FILENO)));
    return exit_pass;
  }
  // NVML's own errors say more than the finding that nvidia-smi's line gives.
  std::string text = contains(topic, "NVML") ? errors_in(topic) : "";
  if (text.empty()) text = findings_in(topic, catalogue);
  if (text.empty()) text = errors_in(topic);
  if (!text.empty()) {
    print(text + '\n');
    return exit_pass;
  }
  if (parse_integer(topic) || contains(topic, " ") ||
      any_glob_matches({"cuda[!.]*", "nvml*"}, lower_case(topic))) {
    throw InputError(
        fmt::format("'{:.80}' contains no CUDA error, NVML error, Xid or log message that gpuvet "
                    "knows; try `gpuvet doctor` on the node",
                    topic));
  }
  Strings topics = ids_of(catalogue);
  for (const FindingKind& kind : finding_kinds()) topics.push_back(kind.code);
  throw InputError(fmt::format("'{}' is neither a check nor a finding code; did you mean {}?",
                               topic, nearest(topic, topics)));
}

}  // namespace gpuvet::cli
