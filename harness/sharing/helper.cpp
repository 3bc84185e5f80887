#include "harness/sharing/helper.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "harness/device/stopped.hpp"

namespace gpuvet {

std::string read_line(const FileDescriptor& source) {
  std::string line;
  for (char byte = 0; byte != '\n';) {
    const auto count = read(source.get(), &byte, 1);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) break;
    pollfd readable{.fd = source.get(), .events = POLLIN};
    if (count < 0) poll(&readable, 1, -1);
    if (count > 0) line += byte;
  }
  return line;
}

Helper::Helper(const std::string& mode, const Environment& environment, bool outlives_worker)
    : child_(spawn({std::filesystem::read_symlink("/proc/self/exe"), mode}, environment,
                   {.share_output = true, .outlive_parent = outlives_worker})) {}

Helper::~Helper() {
  release();
  waitpid(child_.pid, nullptr, 0);
}

void Helper::send(const std::string& line) const {
  ::send(child_.channel.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::string Helper::receive() const {
  std::string line = read_line(child_.channel);
  if (!line.ends_with('\n')) {
    throw Stopped({.code = "worker.crashed", .summary = "A process that the check started died."});
  }
  line.pop_back();
  return line;
}

void ignore_interrupts() {
  // Blocked and not ignored, which its own children would inherit.
  sigset_t blocked{};
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

}  // namespace gpuvet
