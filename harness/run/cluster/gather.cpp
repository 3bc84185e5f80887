#include "harness/run/cluster/gather.hpp"

#include <list>

#include "harness/base/input_error.hpp"
#include "harness/base/json/json_text.hpp"
#include "harness/base/output_file.hpp"
#include "harness/base/stopwatch.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet {
namespace {

struct Running {
  const RemoteHost* host = nullptr;
  std::unique_ptr<Command> command;
  /// srun can wait for ever on a node that has died.
  double most_seconds = 0;
  Stopwatch since_start;
};

/// Gives its log.
std::string take_output(Running& ended, const Engine& engine,
                        const std::function<void(const RemoteHost&, Result)>& take) {
  constexpr std::size_t kept_output = 2000;
  const std::string& output = ended.command->output().received();
  std::string log = ended.command->errors() + (ended.command->status() ? "" : "it timed out\n");
  std::optional<Result> result;
  try {
    result = parse_result(output, ended.host->name);
  } catch (const InputError&) {
    return trim(engine.remark_on(*ended.host) + '\n' + log +
                output.substr(output.size() - std::min(output.size(), kept_output))) +
           '\n';
  }
  take(*ended.host, std::move(*result));
  return log;
}

}  // namespace

void gather_results(Engine& engine, const RemoteHosts& hosts, const ArgumentsFor& arguments,
                    std::size_t parallel, const ResultsFolder& folder, const Interrupts& interrupts,
                    const std::function<void(const RemoteHost&, Result)>& take) {
  const auto write_log = [&](const RemoteHost& host, const std::string& text) {
    OutputFile(folder.log_of(host.name)).write(text);
  };
  engine.prepare(hosts, arguments);
  std::list<const RemoteHost*> waiting;
  for (const RemoteHost& host : hosts) waiting.push_back(&host);
  std::list<Running> running;
  const auto has_started = [&](const RemoteHost* host) {
    if (running.size() >= parallel) return false;
    Engine::Start start = host->obstacle.empty() ? engine.start(*host, arguments(*host))
                                                 : Engine::Start{.obstacle = host->obstacle};
    if (!start.obstacle.empty()) write_log(*host, start.obstacle + '\n');
    if (start.command.empty()) return !start.obstacle.empty();
    running.push_back(
        {.host = host,
         .command = std::make_unique<Command>(std::move(start.command), engine.environment()),
         .most_seconds = engine.queue_seconds() + (60.0 * (engine.settings().limit_minutes + 1))});
    running.back().command->end_input();
    return true;
  };
  const auto has_ended = [&](Running& each) {
    each.command->exchange();
    if (!each.command->status() && each.since_start.seconds() < each.most_seconds &&
        each.command->output().received().size() <= most_json_bytes)
      return false;
    write_log(*each.host, take_output(each, engine, take));
    return true;
  };
  while ((!waiting.empty() || !running.empty()) && !interrupts.raised()) {
    waiting.remove_if(has_started);
    running.remove_if(has_ended);
    Descriptors watched{&interrupts.descriptor()};
    for (const Running& each : running) each.command->add_descriptors(watched);
    await_readable(watched, tick_ms);
  }
  for (const RemoteHost* host : waiting) write_log(*host, "it was not reached\n");
  for (const Running& each : running) {
    each.command->signal(SIGHUP);
    write_log(*each.host, "gpuvet: the run was interrupted\n");
  }
}

}  // namespace gpuvet
