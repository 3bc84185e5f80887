#include "harness/node/survey/programs.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "harness/base/process/spawn.hpp"
#include "harness/base/process/waiting.hpp"
#include "harness/base/stopwatch.hpp"

namespace gpuvet::survey {

Strings on_path(const Root& root, const Environment& environment, const std::string& name) {
  Strings found;
  std::set<std::string> seen;
  for (const std::string& folder : split(variable("PATH", environment), ':')) {
    const std::string path = (folder + (folder.ends_with('/') ? "" : "/")).append(name);
    const auto status = folder.starts_with('/') ? root.status(path) : std::nullopt;
    if (status && S_ISREG(status->st_mode) && (status->st_mode & 0111U) != 0 &&
        seen.insert(root.real_path(path)).second) {
      found.push_back(path);
    }
  }
  return found;
}

Strings outputs_of(const std::vector<Strings>& commands, const Environment& environment) {
  constexpr double most_seconds = 4;
  std::vector<Child> children;
  for (const Strings& command : commands)
    children.emplace_back(spawn(command, environment)).channel.close();
  const Stopwatch waiting;
  Strings texts;
  for (Child& child : children) {
    constexpr std::size_t most_bytes = 65536;
    Connection& output = child.output;
    const auto is_whole = [&] {
      output.read_available();
      return !output.is_open() || output.received().size() >= most_bytes;
    };
    within(most_seconds - waiting.seconds(), is_whole, {&output.socket()});
    texts.push_back(output.received().substr(0, most_bytes));
    kill(-child.pid, SIGKILL);
    waitpid(child.pid, nullptr, 0);
  }
  return texts;
}

}  // namespace gpuvet::survey
