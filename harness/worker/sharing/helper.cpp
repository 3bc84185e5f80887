#include "harness/worker/sharing/helper.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "harness/worker/device/stopped.hpp"

namespace gpuvet {

Helper::Helper(const std::string& mode, const Environment& environment, bool outlives_worker)
    : child_(spawn({std::filesystem::read_symlink("/proc/self/exe"), mode}, environment,
                   {.share_output = true, .outlive_parent = outlives_worker})) {}

Helper::~Helper() {
  release();
  waitpid(child_.pid, nullptr, 0);
}

std::string Helper::receive() {
  if (auto line = child_.channel.await_line()) return std::move(*line);
  throw Stopped({.code = "worker.crashed", .summary = "A process that the check started died."});
}

void ignore_interrupts() {
  // Blocked and not ignored, which its own children would inherit.
  sigset_t blocked{};
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

}  // namespace gpuvet
