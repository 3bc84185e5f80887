#include <fmt/format.h>

#include "harness/apps/cli/inputs.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/selection.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/policy/defaults.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/summary_line.hpp"
#include "harness/run/cluster/agent.hpp"
#include "harness/run/cluster/gather.hpp"
#include "harness/run/cluster/host_list.hpp"
#include "harness/run/cluster/launcher.hpp"

namespace gpuvet::cli {
namespace {

EngineSettings engine_settings(const Arguments& arguments) {
  EngineSettings settings = arguments.engine;
  if (settings.name != "slurm" && !settings.partition.empty())
    throw InputError("--partition needs --via slurm");
  if (settings.name != "kubernetes" &&
      !(settings.image + settings.selector + settings.pod_namespace + settings.pod_template)
           .empty())
    throw InputError("--image, --selector, --namespace and --template need --via kubernetes");
  if (settings.program.empty()) settings.program = executable_folder() + "/gpuvet";
  settings.queue_minutes = arguments.queue_minutes.value_or(settings.nodes_only ? 10 : 0);
  settings.limit_minutes = arguments.limit_minutes.value_or(settings.nodes_only ? 10 : 60);
  settings.timeout_scale = arguments.timeout_scale;
  return settings;
}

bool gives(const Strings& options, const std::string& name) {
  return std::ranges::any_of(options, [&](const std::string& each) {
    return each == name || each.starts_with(name + "=");
  });
}

ArgumentsFor node_arguments(const Arguments& arguments, const Policy& policy) {
  Strings options;
  if (!arguments.level.empty()) options = {"--level", arguments.level};
  for (const std::string& glob : arguments.only) options.push_back("--only=" + glob);
  for (const std::string& glob : arguments.skip) options.push_back("--skip=" + glob);
  if (arguments.timeout_scale != 1)
    options.push_back(fmt::format("--timeout-scale={}", arguments.timeout_scale));
  if (arguments.expected_gpus)
    options.push_back(fmt::format("--expect-gpus={}", *arguments.expected_gpus));
  std::ranges::copy(arguments.run_options, std::back_inserter(options));
  const bool has_count = policy.gpu_count || gives(options, "--expect-gpus");
  return [options, has_count, nodes_only = arguments.engine.nodes_only](const RemoteHost& host) {
    Strings all{nodes_only ? "run" : "agent", "--hostname", host.name};
    if (nodes_only) all.insert(all.end(), {"--format", "json", "--output", "/dev/null"});
    if (!has_count && host.gpus > 0)
      all.insert(all.end(), {"--expect-gpus", std::to_string(host.gpus)});
    std::ranges::copy(options, std::back_inserter(all));
    return all;
  };
}

/// What the launcher must know itself cannot be left to the nodes alone.
Catalogue checks_between_nodes(const Arguments& arguments, const Catalogue& catalogue) {
  for (const char* name :
       {"--policy", "--only", "--skip", "--level", "--hostname", "--gpu", "--baseline"}) {
    if (gives(arguments.run_options, name))
      throw InputError(
          fmt::format("{} after -- needs --nodes-only; otherwise give --policy, --level, --only "
                      "and --skip before the --",
                      name));
  }
  Catalogue checks =
      select_checks(catalogue, from_name<Level>(arguments.level).value_or(Level::standard),
                    arguments.only, arguments.skip, opt_in_flags(catalogue));
  if (!arguments.inject.empty() && injectable_faults(checks, true).empty())
    throw InputError("--inject needs the check cluster.collectives, which this run leaves out");
  return checks;
}

int fleet_verdict(const Arguments& arguments, const ResultsFolder& folder,
                  const Catalogue& catalogue) {
  const Strings missing = folder.unanswered();
  int code = exit_incomplete;
  if (missing.size() < folder.asked().size())
    code = fleet({.format = arguments.format,
                  .expected_nodes = folder.nodes_file(),
                  .files = {folder.results()}},
                 catalogue);
  for (const std::string& node : missing)
    tell(node + " never answered: " + reason_in(read_system_bytes(folder.log_of(node))));
  tell("the results are in " + folder.path());
  if (!missing.empty())
    tell(fmt::format("to retry the {} without a result, add: --again --output {}", missing.size(),
                     shell_word(folder.path())));
  return code;
}

void check_nodes_only(const Arguments& arguments, const Strings& names, const Policy& policy,
                      const ResultsFolder& folder, const Catalogue& catalogue) {
  const Interrupts interrupts;
  const auto engine = make_engine(engine_settings(arguments));
  const RemoteHosts hosts = engine->find_hosts(names);
  folder.expect(hosts);
  tell(fmt::format("running on {} of the cluster's nodes", hosts.size()));
  gather_results(*engine, hosts, node_arguments(arguments, policy), arguments.parallel, folder,
                 interrupts, [&](const RemoteHost& host, Result result) {
                   if (!arguments.policy.empty()) {
                     Policy both = combined(policy, stored_policy(result));
                     result = gpuvet::judge(std::move(result), std::move(both), catalogue);
                   }
                   OutputFile(folder.result_of(host.name)).write(to_json_document(result));
                   tell(host.name + ": " + summary_line(result));
                 });
}

}  // namespace

int check_cluster(const Arguments& arguments, const Catalogue& catalogue) {
  const ResultsFolder folder(arguments.output.value_or(
      fmt::format("gpuvet-{}-{}", utc_text(std::time(nullptr), "%Y%m%dT%H%M%SZ"), getpid())));
  const Policy policy = load_policy(arguments.policy, catalogue);
  Strings names = arguments.hosts.empty() ? Strings{} : hosts_from(arguments.hosts);
  if (arguments.engine.nodes_only) {
    if (arguments.again && folder.asked().empty())
      throw InputError("--again needs --output with the folder of an earlier run");
    if (arguments.again) names = folder.unanswered();
    if (!arguments.again || !names.empty())
      check_nodes_only(arguments, names, policy, folder, catalogue);
    return fleet_verdict(arguments, folder, catalogue);
  }

  const ClusterOptions options{.arguments = node_arguments(arguments, policy),
                               .policy = policy,
                               .checks = checks_between_nodes(arguments, catalogue),
                               .inject = arguments.inject,
                               .say = tell};
  const Interrupts interrupts;
  ClusterRun run{.pool = analysis::Pool(policy.noise)};
  {
    const auto engine = make_engine(engine_settings(arguments));
    const RemoteHosts hosts = engine->find_hosts(names);
    folder.expect(hosts);
    run_cluster(*engine, hosts, options, catalogue, folder, interrupts, run);
  }
  const bool is_stored = succeeds([&] {
    for (const char* format : {"json", "html"})
      OutputFile(folder.report(format)).write(exports::rendered(run.report, format, {}));
    tell("the results and the report are in " + folder.path());
  });
  const bool is_printed = succeeds(
      [&] { print(exports::rendered(run.report, arguments.format, Style::of(STDOUT_FILENO))); });
  return exit_code(run.report.verdict, is_stored && is_printed);
}

int agent(const Arguments& arguments, const Catalogue& catalogue) {
  if (isatty(STDIN_FILENO) != 0)
    throw InputError(
        "this command is internal: `gpuvet cluster` starts it on each node. Try `gpuvet run`.");
  serve_launcher(run_options(arguments, catalogue), catalogue);
  return exit_pass;
}

}  // namespace gpuvet::cli
