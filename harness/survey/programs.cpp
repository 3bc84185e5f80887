#include "harness/survey/programs.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <set>

#include "harness/supervisor/spawn.hpp"
#include "harness/util/stopwatch.hpp"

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

std::string output_of(const Strings& command, const Environment& environment) {
  constexpr double most_seconds = 4;
  Child child = spawn(command, environment);
  child.channel.reset();
  std::string text;
  std::array<char, 4096> block{};
  for (const Stopwatch waiting;
       waiting.seconds() < most_seconds && text.size() < 16 * block.size();) {
    pollfd readable{.fd = child.output.get(), .events = POLLIN};
    if (poll(&readable, 1, 50) <= 0) continue;
    const auto count = read(child.output.get(), block.data(), block.size());
    if (count <= 0) break;
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  kill(-child.pid, SIGKILL);
  waitpid(child.pid, nullptr, 0);
  return text;
}

}  // namespace gpuvet::survey
