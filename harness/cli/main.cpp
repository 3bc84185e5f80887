#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cmath>
#include <csignal>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/util/embedded.hpp"
#include "harness/util/input_error.hpp"
#include "suites/catalogue.hpp"

namespace gpuvet::cli {
namespace {

using Command = int (*)(const Arguments&, const Catalogue&);

/// An unset shell variable must not quietly mean "no policy".
CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

/// Split here, because the parser would drop the empty parts of "0,,1".
CLI::Option* add_list(CLI::App& command, const std::string& name, Strings& list,
                      const std::string& description) {
  const auto append = [&list, name](const Strings& values) {
    for (const std::string& part : split(join(values, ","), ',')) {
      if (trim(part).empty()) throw InputError(name + ": a value is empty");
      list.push_back(trim(part));
    }
  };
  return command.add_option_function<Strings>(name, append, description);
}

void add_format(CLI::App& command, Arguments& arguments, const Strings& formats) {
  command.add_option("--format", arguments.format, "What to print")
      ->check(CLI::IsMember(formats))
      ->capture_default_str();
}

void add_level(CLI::App& command, Arguments& arguments) {
  command.add_option("--level", arguments.level, "How thorough to be")
      ->check(CLI::IsMember({"quick", "standard"}))
      ->capture_default_str();
}

void add_selection(CLI::App& command, Arguments& arguments) {
  add_list(command, "--only", arguments.only, "Keep only these checks, and the driver's")
      ->type_name("GLOB");
  add_list(command, "--skip", arguments.skip, "Leave these checks out")->type_name("GLOB");
}

void add_judging(CLI::App& command, Arguments& arguments) {
  command.add_option("--policy", arguments.policy, "What this site expects")
      ->type_name("FILE")
      ->check(not_empty());
  command
      .add_option("--expect-gpus", arguments.expected_gpus, "Fail with any other number of GPUs")
      ->type_name("N")
      ->check(CLI::Range(1, 1024));
  add_format(command, arguments, {"text", "json"});
}

void add_output(CLI::App& command, Arguments& arguments, const std::string& description) {
  command
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& path) { arguments.output = path; }, description)
      ->type_name("FILE");
}

void add_node_options(CLI::App& command, Arguments& arguments) {
  add_selection(command, arguments);
  add_list(command, "--gpu", arguments.gpu, "Indices in PCI order, UUIDs or bus ids")
      ->type_name("LIST");
  add_judging(command, arguments);
  command.add_option("--label", arguments.labels, "Stored in the result")->type_name("KEY=VALUE");
  command.add_option("--timeout-scale", arguments.timeout_scale, "Multiplies every deadline")
      ->type_name("FACTOR")
      ->check(CLI::Range(0.001, 1000.0));
}

void add_doctor_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--root", arguments.root, "Read every path under DIR; load and run nothing")
      ->type_name("DIR")
      ->check(not_empty());
  command
      .add_option("--app", arguments.application,
                  "Check that a Python interpreter, a program or a library fits this node")
      ->type_name("PATH")
      ->check(not_empty());
  add_output(command, arguments, "Also store the JSON result");
  add_node_options(command, arguments);
}

void add_run_options(CLI::App& command, Arguments& arguments, const Catalogue& checks) {
  add_level(command, arguments);
  add_output(command, arguments, "The JSON result (default: a new file in this folder)");
  add_node_options(command, arguments);
  for (const Descriptor& check : checks) {
    if (check.opt_in.empty()) continue;
    command.add_flag_callback(
        "--" + check.opt_in,
        [&arguments, flag = check.opt_in] { arguments.opt_ins.push_back(flag); },
        "Also run " + check.id + ", which disturbs the GPU");
  }
}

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

  auto& lister = add("list", list, "List the checks");
  add_level(lister, arguments);
  add_selection(lister, arguments);
  add_format(lister, arguments, {"text", "json", "markdown"});

  add("explain", explain, "Describe a check or a finding code")
      .add_option("ID-OR-CODE", arguments.topic)
      ->required();

  auto& viewer = add("show", show, "Print a stored result or a journal");
  viewer.add_option("FILE", arguments.file)->required();
  add_format(viewer, arguments, {"text", "json"});

  auto& judging = add("judge", judge, "Judge a stored result again, by its own policy or another");
  judging.add_option("FILE", arguments.file)->required();
  add_judging(judging, arguments);
  add_output(judging, arguments, "Store the newly judged result");

  auto& deriving = add("policy", policy, "Write a policy that expects what a good node has");
  deriving.add_option("--from", arguments.file, "Its result")->type_name("FILE")->required();
  add_output(deriving, arguments, "Store the policy instead of printing it");

  auto& importing =
      add("import", import_files, "Turn other tools' output into results, and judge it");
  importing.add_option("FILE", arguments.files)->required();
  importing
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& path) { arguments.output = path; },
          "The folder for the results, one a node")
      ->type_name("DIR")
      ->check(not_empty());
  add_judging(importing, arguments);

  add("validate", validate, "Check results and policies")
      .add_option("FILE", arguments.files)
      ->required();

  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw InputError(fmt::format("'{}' is not a command; did you mean {}? There are {}", argv[1],
                                 nearest(argv[1], names), join(names, ", ")));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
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
  // A closed pipe must not end a run before its result is stored.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  try {
    return gpuvet::cli::dispatch(argc, argv);
  } catch (const gpuvet::InputError& error) {
    gpuvet::cli::tell(error.what());
    return gpuvet::cli::exit_usage;
  } catch (const std::exception& error) {
    gpuvet::cli::tell(error.what());
    return gpuvet::cli::exit_incomplete;
  }
}
