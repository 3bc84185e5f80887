#include "harness/run/cluster/engine.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "harness/base/escape.hpp"
#include "harness/base/input_error.hpp"
#include "harness/node/survey/programs.hpp"

namespace gpuvet {
namespace {

class Ssh : public Engine {
 public:
  using Engine::Engine;

  RemoteHosts find_hosts(const Strings& names) override {
    if (names.empty()) throw InputError("--via ssh needs --hosts");
    RemoteHosts hosts;
    for (const std::string& name : names) hosts.push_back({.name = name});
    return hosts;
  }

  Start start(const RemoteHost& host, const Strings& arguments) override {
    Strings command{ssh_};
    // The first value of an option counts, so the user's come first. Nobody could answer a question
    // from each of many hosts, so ssh refuses where it would ask.
    std::ranges::copy(settings().options, std::back_inserter(command));
    command.insert(command.end(),
                   {"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "--", host.name});
    std::string& line = command.emplace_back(shell_word(settings().program));
    for (const std::string& each : arguments) line += " " + shell_word(each);
    return {.command = std::move(command)};
  }

 private:
  std::string ssh_ = program_path("ssh", "install OpenSSH's client");
};

}  // namespace

std::string Engine::program_path(const std::string& name, const std::string& advice) const {
  const Strings found = survey::on_path(Root(), environment_, name);
  if (found.empty()) throw InputError(name + " was not found; " + advice);
  return found.front();
}

void Engine::unset_variables(const Strings& globs) {
  std::erase_if(environment_,
                [&](const auto& entry) { return any_glob_matches(globs, entry.first); });
}

std::unique_ptr<Engine> make_engine(const EngineSettings& settings) {
  // Each host takes two descriptors.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  if (settings.name == "slurm") return make_slurm_engine(settings);
  if (settings.name == "kubernetes") return make_kubernetes_engine(settings);
  return std::make_unique<Ssh>(settings);
}

std::string reason_in(const std::string& log) {
  Strings lines = split(log, '\n');
  for (std::string& line : lines) line = printable(trim(line)).substr(0, 300);
  const auto own = std::ranges::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
    return line.starts_with("gpuvet: ");
  });
  if (own != lines.rend()) return *own;
  // Progress, and what srun and ssh say on the way.
  std::erase_if(lines, [](const std::string& line) {
    return line.empty() ||
           any_glob_matches({"[[]*", "*cpu binding*", "Warning: Permanently added*", "@*"}, line);
  });
  return lines.empty() ? "it exited without a message" : lines.front();
}

}  // namespace gpuvet
