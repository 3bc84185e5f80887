#pragma once

#include <CLI/CLI.hpp>

#include "harness/apps/cli/commands.hpp"
#include "harness/base/input_error.hpp"
#include "harness/judge/selection.hpp"
#include "harness/output/export/formats.hpp"

/// The options of each command. In a header, because CLI11 is slow to compile: only main.cpp
/// includes it.
namespace gpuvet::cli {

/// An unset shell variable must not quietly mean "no policy".
inline CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

/// Split here, because the parser would drop the empty parts of "0,,1".
inline CLI::Option* add_list(CLI::App& command, const std::string& name, Strings& list,
                             const std::string& description) {
  const auto append = [&list, name](const Strings& values) {
    for (const std::string& part : split(join(values, ","), ',')) {
      if (trim(part).empty()) throw InputError(name + ": a value is empty");
      list.push_back(trim(part));
    }
  };
  return command.add_option_function<Strings>(name, append, description);
}

inline void add_format(CLI::App& command, Arguments& arguments,
                       const Strings& formats = {exports::formats.begin(),
                                                 exports::formats.end()}) {
  command.add_option("--format", arguments.format, "What to print")
      ->check(CLI::IsMember(formats))
      ->each([&](const std::string&) { arguments.has_format = true; })
      ->capture_default_str();
}

inline void add_result_format(CLI::App& command, Arguments& arguments) {
  Strings formats(exports::formats.begin(), exports::formats.end());
  formats.emplace_back("line");
  add_format(command, arguments, formats);
}

inline void add_level(CLI::App& command, Arguments& arguments, const char* description) {
  const auto levels = names(Level{});
  command.add_option("--level", arguments.level, description)
      ->check(CLI::IsMember(Strings(levels.begin(), levels.end())));
}

inline void add_selection(CLI::App& command, Arguments& arguments) {
  add_list(command, "--only", arguments.only, "Keep only these checks, and the driver's")
      ->type_name("GLOB");
  add_list(command, "--skip", arguments.skip, "Leave these checks out")->type_name("GLOB");
}

inline CLI::Option* add_text(CLI::App& command, const char* name, std::string& value,
                             const char* kind, const char* description) {
  return command.add_option(name, value, description)->type_name(kind)->check(not_empty());
}

inline void add_judging(CLI::App& command, Arguments& arguments) {
  add_text(command, "--policy", arguments.policy, "FILE", "What this site expects");
  command
      .add_option("--expect-gpus", arguments.expected_gpus, "Fail with any other number of GPUs")
      ->type_name("N")
      ->check(CLI::Range(1, 1024));
}

/// For a command that ends with a Conclusion.
inline void add_reporting(CLI::App& command, Arguments& arguments) {
  add_result_format(command, arguments);
  command
      .add_option("--exit-codes", arguments.exit_codes,
                  "Exit as this monitor expects, and print one line")
      ->check(CLI::IsMember({"gpuvet", "nagios", "node-problem-detector"}));
  add_text(command, "--textfile", arguments.textfile, "FILE",
           "Also write metrics for node_exporter");
}

inline void add_baseline(CLI::App& command, Arguments& arguments) {
  add_text(command, "--baseline", arguments.baseline, "FILE",
           "Fail on a regression from this baseline, or from this result");
}

inline void add_redact(CLI::App& command, Arguments& arguments) {
  command.add_flag("--redact", arguments.redact, "Replace host names, serials and UUIDs");
}

inline CLI::Option* add_output(CLI::App& command, Arguments& arguments,
                               const std::string& description) {
  return command
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& path) { arguments.output = path; }, description)
      ->type_name("FILE");
}

inline void add_timeout_scale(CLI::App& command, Arguments& arguments) {
  command.add_option("--timeout-scale", arguments.timeout_scale, "Multiplies every deadline")
      ->type_name("FACTOR")
      ->check(CLI::Range(0.001, 1000.0));
}

inline void add_node_options(CLI::App& command, Arguments& arguments) {
  add_selection(command, arguments);
  add_list(command, "--gpu", arguments.gpu, "Indices in PCI order, UUIDs or bus ids")
      ->type_name("LIST");
  add_judging(command, arguments);
  add_reporting(command, arguments);
  add_text(command, "--hostname", arguments.hostname, "NAME",
           "The node's name, if its scheduler has another");
  command.add_option("--label", arguments.labels, "Stored in the result")->type_name("KEY=VALUE");
  add_timeout_scale(command, arguments);
}

inline void add_doctor_options(CLI::App& command, Arguments& arguments) {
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

inline void add_wait(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--wait", arguments.wait_seconds,
                  "For others to leave a GPU (default: 120; 15 for one process)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0, 1'000'000));
}

inline void add_share_options(CLI::App& command, Arguments& arguments) {
  command.footer("The command follows --. Each copy has its number, from 0, in $GPUVET_CLIENT.");
  add_list(command, "--clients", arguments.clients,
           "The numbers of copies to try (default: 1,2,4,8)")
      ->type_name("LIST");
  add_list(command, "--gpu", arguments.gpu,
           "An index in PCI order, a UUID or a bus id (default: 0)")
      ->type_name("N");
  add_text(command, "--metric", arguments.workload.metric, "REGEX",
           "Finds the throughput in its output (default: completed runs count)");
  command.add_option("--repeat", arguments.workload.repetitions, "Trials of each mode and count")
      ->type_name("N")
      ->check(CLI::Range(1, 20))
      ->capture_default_str();
  command
      .add_option("--timeout", arguments.workload.timeout_seconds,
                  "For one copy (default: 600 alone; else by its time alone)")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 1'000'000));
  add_output(command, arguments, "The JSON result (default: a new file in this folder)");
  add_result_format(command, arguments);
  command.add_option("--label", arguments.labels, "Stored in the result")->type_name("KEY=VALUE");
  add_wait(command, arguments);
  add_timeout_scale(command, arguments);
}

inline void add_run_options(CLI::App& command, Arguments& arguments, const Catalogue& checks) {
  add_level(command, arguments, "How thorough to be (default: standard)");
  add_text(command, "--duration", arguments.duration, "TIME",
           "Of the burn-in or --fuzz-compiler, as 120, 90s, 30m or 8h (default: 10m)");
  add_output(command, arguments, "The JSON result (default: a new file in this folder)");
  add_node_options(command, arguments);
  add_baseline(command, arguments);
  command
      .add_option("--inject", arguments.inject, "Plant a fault on the first GPU, to see it caught")
      ->check(CLI::IsMember(injectable_faults(checks)));
  add_wait(command, arguments);
  command
      .add_option("--seed", arguments.seed,
                  "For the checks whose data is new in each run, to repeat one")
      ->type_name("N");
  command.add_flag("--loopback", arguments.loopback,
                   "Try interconnect.* with one GPU as its own peer");
  for (const Descriptor& check : checks) {
    if (check.opt_in.empty() || has_own_command(check)) continue;
    command.add_flag_callback(
        "--" + check.opt_in,
        [&arguments, flag = check.opt_in] { arguments.opt_ins.push_back(flag); },
        "Also run " + check.id +
            (check.duration_weight > 0 ? ", for --duration" : ", which disturbs the GPU"));
  }
}

inline void add_rejudging_options(CLI::App& command, Arguments& arguments) {
  add_judging(command, arguments);
  add_baseline(command, arguments);
  add_reporting(command, arguments);
  add_output(command, arguments, "Store the newly judged result");
}

inline void add_corpus_options(CLI::App& command, Arguments& arguments) {
  add_text(command, "--policy", arguments.policy, "FILE",
           "Judges each result too, on top of its own");
  add_redact(command, arguments);
  add_output(command, arguments, "Store it instead of printing it");
}

inline void add_accept_options(CLI::App& command, Arguments& arguments) {
  command.footer("--format html is the report to print, and --format csv the inventory.");
  command.add_option("PATH", arguments.files, "Results, or folders of them")->required();
  add_text(command, "--policy", arguments.policy, "FILE", "The order, with its limits and waivers");
  add_text(command, "--expect-nodes", arguments.expected_nodes, "FILE",
           "The names of the nodes that were delivered");
  add_level(command, arguments, "The level that each GPU must have passed (default: standard)");
  command.add_option("--label", arguments.labels, "Shown in the report, as order=PO-1234")
      ->type_name("KEY=VALUE");
  add_format(command, arguments);
  add_output(command, arguments, "Store it instead of printing it");
}

inline void add_import_options(CLI::App& command, Arguments& arguments) {
  command.add_option("FILE", arguments.files)->required();
  add_output(command, arguments, "The folder for the results, one a node")
      ->type_name("DIR")
      ->check(not_empty());
  add_judging(command, arguments);
  add_format(command, arguments, {"text", "json"});
  TableOptions& table = arguments.table;
  auto* value =
      add_text(command, "--value", table.value, "COLUMN", "Read a table, with its figures here");
  auto* better = command.add_option("--better", table.better, "Which way a figure is better")
                     ->check(CLI::IsMember({"higher", "lower"}));
  value->needs(better)->group("Tables");
  for (CLI::Option* option : {
           better,
           add_text(command, "--node", table.node, "COLUMN", "The node's name"),
           add_text(command, "--gpu", table.gpu, "COLUMN",
                    "The GPU's id, or its index in the node"),
           command.add_option("--setting", table.settings, "A part of the stack, to find drift in")
               ->type_name("COLUMN")
               ->allow_extra_args(false),
           command.add_option("--where", table.where, "Read only the rows that have this")
               ->type_name("COLUMN=TEXT")
               ->allow_extra_args(false),
           add_text(command, "--name", table.name, "TEXT",
                    "Of the benchmark (default: the column's)"),
           add_text(command, "--unit", table.unit, "TEXT", "Of the figures"),
           add_text(command, "--model", table.model, "TEXT", "Of the GPUs"),
           command
               .add_option("--decimal", table.decimal, "The mark, if the table does not show it")
               ->check(CLI::IsMember({"point", "comma"})),
       }) {
    option->needs(value)->group("Tables");
  }
}

}  // namespace gpuvet::cli
