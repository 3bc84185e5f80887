#include <fmt/format.h>

#include <cmath>
#include <csignal>

#include "harness/apps/cli/cluster_options.hpp"
#include "harness/apps/cli/conclusion.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/embedded.hpp"
#include "harness/base/input_error.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::cli {
namespace {

using Command = int (*)(const Arguments&, const Catalogue&);

int dispatch(int argc, char** argv) {
  CLI::App app("Tells whether a GPU node is good, and if not, why and what to do.", "gpuvet");
  app.footer("Exit codes: 0 pass, 1 fail, 2 wrong call or unreadable input, 3 incomplete.");
  app.set_version_flag("--version",
                       fmt::format("gpuvet {} ({})", embedded::version, embedded::commit));
  app.require_subcommand(0, 1);
  const Catalogue checks = catalogue();
  Arguments arguments;
  Command chosen = nullptr;
  Strings names;
  const auto add = [&](const char* name, Command command, const char* description) -> CLI::App& {
    names.emplace_back(name);
    return *app.add_subcommand(name, description)->callback([&chosen, command] {
      chosen = command;
    });
  };

  add_run_options(add("run", run, "Check this node and give a verdict"), arguments, checks);
  add_doctor_options(
      add("doctor", doctor, "Check the driver and the GPUs' health, with no CUDA context"),
      arguments);

  add_share_options(add(share_command, share_gpu, "Try your own program time-sliced and under MPS"),
                    arguments);
  add_cluster_options(
      add("cluster", check_cluster, "Check many nodes, and the network between them"), arguments,
      checks);
  add_run_options(add("agent", agent, "What `cluster` starts on each node"), arguments, checks);

  auto& lister = add("list", list, "List the checks");
  add_level(lister, arguments, "Only the checks that this level runs");
  add_selection(lister, arguments);
  add_format(lister, arguments, {"text", "json", "markdown"});

  add("explain", explain, "Describe a check, a finding, an error number, an Xid or a log line")
      .add_option("WHAT", arguments.topic)
      ->required();

  auto& viewer = add("show", show, "Print a stored result or a journal");
  viewer.add_option("FILE", arguments.file)->required();
  add_result_format(viewer, arguments);
  add_redact(viewer, arguments);
  add_output(viewer, arguments, "Store it instead of printing it");

  auto& judging = add("judge", judge, "Judge a stored result again, by its own policy or another");
  judging.add_option("FILE", arguments.file)->required();
  add_rejudging_options(judging, arguments);

  auto& merging =
      add("merge", merge, "Join partial runs on one node into one result, and judge it");
  merging.add_option("FILE", arguments.files)->required();
  add_rejudging_options(merging, arguments);

  auto& packing = add("evidence", evidence, "Pack what a vendor needs for the return of a GPU");
  packing.add_option("FILE", arguments.file, "A result or a journal")->required();
  add_redact(packing, arguments);
  add_output(packing, arguments, "The .tar.gz (default: named after FILE, in this folder)");

  add_accept_options(add("accept", accept_delivery, "Sign off a node or a delivery, with a report"),
                     arguments);

  auto& comparing = add("compare", compare, "Find what got worse between two results or folders");
  comparing.add_option("BEFORE", arguments.before)->required();
  comparing.add_option("AFTER", arguments.file)->required();
  add_format(comparing, arguments);
  add_corpus_options(comparing, arguments);

  auto& surveying = add("fleet", fleet, "Find slow GPUs and drift among many nodes");
  surveying.add_option("PATH", arguments.files, "Results, or folders of them")->required();
  add_format(surveying, arguments);
  add_corpus_options(surveying, arguments);
  add_text(surveying, "--expect-nodes", arguments.expected_nodes, "FILE",
           "The names of the nodes that must have a result")
      ->excludes("--redact");

  auto& following = add("history", history, "Follow each GPU over time, and find what declines");
  following.add_option("PATH", arguments.files, "Results, or folders of them")->required();
  add_format(following, arguments);
  add_corpus_options(following, arguments);

  auto& distilling = add("baseline", baseline, "Distil good results into a file for --baseline");
  distilling.add_option("PATH", arguments.files, "Results, or folders of them")->required();
  add_corpus_options(distilling, arguments);

  auto& deriving = add("policy", policy, "Write a policy that expects what a good node has");
  deriving.add_option("--from", arguments.file, "Its result")->type_name("FILE")->required();
  deriving.add_flag("--order", arguments.order,
                    "Also expect its parts and versions, to accept a delivery");
  add_output(deriving, arguments, "Store the policy instead of printing it");

  add_import_options(add("import", import_files, "Turn other tools' output into results"),
                     arguments);

  add("validate", validate, "Check results, policies and baselines")
      .add_option("FILE", arguments.files)
      ->required();

  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw InputError(fmt::format("'{}' is not a command; did you mean {}? There are {}", argv[1],
                                 nearest(argv[1], names), join(names, ", ")));
  }
  if (argc > 1 &&
      (argv[1] == std::string_view(cluster_command) || argv[1] == std::string_view(share_command)))
    argc = take_run_options({argv, static_cast<std::size_t>(argc)}, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    const int code = app.exit(request, help);
    print_help(help.str());
    return code;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  if (std::isnan(arguments.timeout_scale)) throw InputError("--timeout-scale needs a number");
  if (chosen == nullptr) throw InputError("a command is needed; try `gpuvet run`.\n" + app.help());
  return chosen(arguments, checks);
}

}  // namespace
}  // namespace gpuvet::cli

int main(int argc, char** argv) {
  // Neither a closed pipe nor a limit on files' size may end a run before its verdict.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  const std::span command_line(argv, static_cast<std::size_t>(argc));
  try {
    return gpuvet::cli::dispatch(argc, argv);
  } catch (const gpuvet::InputError& error) {
    return gpuvet::cli::conclude_with_error(command_line, error.what(), gpuvet::cli::exit_usage);
  } catch (const std::exception& error) {
    return gpuvet::cli::conclude_with_error(command_line, error.what(),
                                            gpuvet::cli::exit_incomplete);
  }
}
