#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "harness/apps/cli/commands.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/number_pattern.hpp"

namespace gpuvet::cli {
namespace {

std::vector<int> client_counts(const Strings& texts) {
  // More than any MPS server takes.
  constexpr int most_clients = 64;
  if (texts.empty()) return {1, 2, 4, 8};
  std::set<int> counts{1};
  for (const std::string& text : texts) {
    const std::int64_t count = parse_integer(text).value_or(0);
    if (count < 1 || count > most_clients)
      throw InputError(
          fmt::format("--clients: '{}' is not a number from 1 to {}", text, most_clients));
    counts.insert(static_cast<int>(count));
  }
  return {counts.begin(), counts.end()};
}

void require_program(const std::string& name) {
  const auto can_run = [](const std::string& path) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0;
  };
  const auto has_it = [&](const std::string& folder) {
    return can_run(std::filesystem::path(folder) / name);
  };
  if (contains(name, "/") ? can_run(name)
                          : std::ranges::any_of(split(variable("PATH"), ':'), has_it))
    return;
  throw InputError(fmt::format(
      "'{}' was not found or is not executable{}", name,
      contains(name, " ")
          ? "; pass its arguments separately, without quotes around the whole command, or use sh -c"
          : ""));
}

Workload workload_of(const Arguments& arguments) {
  Workload workload = arguments.workload;
  workload.command = arguments.run_options;
  workload.clients = client_counts(arguments.clients);
  if (workload.command.empty())
    throw InputError("share needs a command, as in: gpuvet share -- python3 infer.py");
  require_program(workload.command.front());
  try {
    std::ignore = NumberPattern(workload.metric);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--metric '{}' is not a valid regular expression: {}",
                                 workload.metric, error.what()));
  }
  return workload;
}

}  // namespace

int share_gpu(const Arguments& arguments, const Catalogue& catalogue) {
  RunOptions options = run_options(arguments, catalogue);
  options.workload = workload_of(arguments);
  options.opt_ins = {share_command};
  options.only = {std::ranges::find_if(catalogue, runs_workload)->id};
  if (options.gpu.empty()) options.gpu = {"0"};
  return run_and_report(options, arguments, catalogue);
}

}  // namespace gpuvet::cli
