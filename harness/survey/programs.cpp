#include "harness/survey/programs.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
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

Strings outputs_of(const std::vector<Strings>& commands, const Environment& environment) {
  constexpr double most_seconds = 4;
  std::vector<Child> children;
  for (const Strings& command : commands)
    children.emplace_back(spawn(command, environment)).channel.reset();
  const Stopwatch waiting;
  Strings texts;
  std::array<char, 4096> block{};
  for (const Child& child : children) {
    std::string& text = texts.emplace_back();
    while (text.size() < 16 * block.size()) {
      pollfd readable{.fd = child.output.get(), .events = POLLIN};
      const int left_ms = std::max(0, static_cast<int>(1e3 * (most_seconds - waiting.seconds())));
      const auto count =
          poll(&readable, 1, left_ms) > 0 ? read(readable.fd, block.data(), block.size()) : 0;
      if (count <= 0) break;
      text.append(block.data(), static_cast<std::size_t>(count));
    }
    kill(-child.pid, SIGKILL);
    waitpid(child.pid, nullptr, 0);
  }
  return texts;
}

}  // namespace gpuvet::survey
