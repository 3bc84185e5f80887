#pragma once

#include <span>

#include "harness/apps/cli/options.hpp"

namespace gpuvet::cli {

/// Gives the count of the words before "--". The parser would take that for the end of a list.
inline int take_run_options(std::span<char*> words, Arguments& arguments) {
  const auto mark = std::ranges::find(words, std::string_view("--"));
  if (mark != words.end()) arguments.run_options.assign(mark + 1, words.end());
  return static_cast<int>(mark - words.begin());
}

inline void add_engine_options(CLI::App& command, Arguments& arguments) {
  EngineSettings& engine = arguments.engine;
  for (CLI::Option* option : {
           add_text(command, "--gpuvet", engine.program, "PATH",
                    "The path of gpuvet on the nodes (default: the same as here)"),
           command
               .add_option("--via-option", engine.options,
                           "An option for ssh, salloc or kubectl, such as --via-option=--account=x")
               ->type_name("OPTION")
               ->allow_extra_args(false),
           command
               .add_option("--queue-minutes", arguments.queue_minutes,
                           "How long to wait for a busy node (default: 0; 10 with --nodes-only)")
               ->type_name("N")
               ->check(CLI::Range(0, 99'999)),
           command
               .add_option("--limit-minutes", arguments.limit_minutes,
                           "Time limit for each node (default: 60; 10 with --nodes-only)")
               ->type_name("N")
               ->check(CLI::Range(1, 99'999)),
           add_text(command, "--partition", engine.partition, "NAME",
                    "Slurm: test the nodes of this partition"),
           add_text(command, "--image", engine.image, "IMAGE",
                    "Kubernetes: the image, built from share/gpuvet/Containerfile"),
           add_text(command, "--selector", engine.selector, "LABELS",
                    "Kubernetes: test only the nodes with these labels"),
           add_text(command, "--namespace", engine.pod_namespace, "NAME",
                    "Kubernetes: the namespace for the pods"),
           add_text(command, "--template", engine.pod_template, "FILE",
                    "Kubernetes: a pod template in place of cluster-pod.yaml or pod.yaml"),
       }) {
    option->group("Engines");
  }
}

inline void add_cluster_options(CLI::App& command, Arguments& arguments, const Catalogue& checks) {
  command.add_option("--via", arguments.engine.name, "How to start gpuvet on the nodes")
      ->check(CLI::IsMember(Strings(engine_names.begin(), engine_names.end())))
      ->required();
  add_text(command, "--hosts", arguments.hosts, "LIST",
           "A host list such as 'node[01-64]', or a file; list them in rack order");
  add_level(command, arguments, "The level of each node's own checks (default: standard)");
  add_selection(command, arguments);
  add_judging(command, arguments);
  add_output(command, arguments,
             "The folder for the results and the report (default: a new one here)")
      ->type_name("DIR")
      ->check(not_empty());
  add_format(command, arguments);
  add_timeout_scale(command, arguments);
  auto* nodes_only =
      command.add_flag("--nodes-only", arguments.engine.nodes_only,
                       "Run only each node's own checks, as soon as that node is free");
  command.add_flag("--again", arguments.again, "Retry only the nodes that have no result in DIR")
      ->needs(nodes_only);
  command
      .add_option("--parallel", arguments.parallel, "How many nodes to test at once (default: 200)")
      ->type_name("N")
      ->check(CLI::Range(1, 99'999))
      ->needs(nodes_only);
  command
      .add_option("--inject", arguments.inject,
                  "Inject a fault on the first host, to see that it is detected")
      ->check(CLI::IsMember(injectable_faults(checks, true)))
      ->excludes(nodes_only);
  add_engine_options(command, arguments);
  command.footer("Options after -- are passed to `gpuvet run` on each node.\n" +
                 command.get_footer());
}

}  // namespace gpuvet::cli
