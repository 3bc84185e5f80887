#include "harness/supervisor/worker_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "harness/util/files.hpp"
#include "harness/util/stopwatch.hpp"

namespace gpuvet {
namespace {

constexpr std::size_t longest_line = std::size_t{8} << 20U;
constexpr std::size_t kept_output = 2000;
constexpr int tick_ms = 20;
constexpr double helper_seconds = 10;

Environment worker_environment(const std::string& visible_gpus) {
  // These would change what is run, or in which precision.
  const Strings dropped{"BENCHMARK_*", "GTEST_*", "NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULAT*"};
  Environment environment = current_environment();
  std::erase_if(environment,
                [&](const auto& entry) { return any_glob_matches(dropped, entry.first); });
  if (!visible_gpus.empty()) environment["CUDA_VISIBLE_DEVICES"] = visible_gpus;
  return environment;
}

/// Bounded, so that a worker that floods cannot keep the supervisor from its deadlines.
void drain(FileDescriptor& source, std::string& text) {
  std::array<char, 65536> block{};
  for (int reads = 0; source && reads < 16; ++reads) {
    const auto count = read(source.get(), block.data(), block.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) source.reset();
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  }
}

}  // namespace

std::string default_worker_program() {
  const std::string chosen = variable("GPUVET_WORKER");
  return chosen.empty() ? executable_folder() + "/gpuvet-worker" : chosen;
}

Stop rubbish(const std::string& line, const std::string& problem) {
  return {.code = "worker.rubbish",
          .summary = "The worker sent something that is not a report.",
          .evidence = {problem, "it began: " + line.substr(0, 80)}};
}

WorkerProcess::WorkerProcess(const WorkerSettings& settings, const std::string& mode,
                             const std::string& visible_gpus)
    : child_(spawn({settings.program, mode}, worker_environment(visible_gpus))),
      timeout_scale_(settings.timeout_scale) {}

WorkerProcess::WorkerProcess(const WorkerSettings& settings, const std::function<void()>& work)
    : child_(spawn(work)), timeout_scale_(settings.timeout_scale) {}

WorkerProcess::~WorkerProcess() {
  if (released_ && !killed_) std::ignore = ends_within(2 * timeout_scale_);
  kill();
}

void WorkerProcess::send(const std::string& line) const {
  ::send(child_.channel.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::optional<std::string> WorkerProcess::ending() const {
  // Not reaped yet: the zombie keeps the group's number from being used again before kill().
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(child_.pid), &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return fmt::format("was ended by signal {} ({})", info.si_status, strsignal(info.si_status));
}

bool WorkerProcess::ends_within(double seconds) const {
  return within(seconds, [this] { return ending().has_value(); });
}

WorkerProcess::News WorkerProcess::news() {
  // Asked before reading, so that a worker's last line is never missed.
  const auto end = ending();
  drain(child_.output, printed_);
  if (printed_.size() > kept_output) printed_.erase(0, printed_.size() - kept_output);
  drain(child_.channel, received_);
  if (const auto newline = received_.find('\n'); newline != std::string::npos) {
    std::string line = received_.substr(0, newline);
    received_.erase(0, newline + 1);
    return line;
  }
  if (received_.size() > longest_line) return rubbish(received_, "a line has no end");
  if (!end) return {};
  return Stop{
      .code = "worker.crashed", .summary = "The worker " + *end + ".", .evidence = last_words()};
}

Strings WorkerProcess::last_words() const {
  constexpr std::ptrdiff_t most_lines = 5;
  Strings lines;
  for (const std::string& line : split(printed_, '\n')) {
    if (!trim(line).empty()) lines.push_back("it printed: " + trim(line).substr(0, 300));
  }
  if (std::ssize(lines) > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
  return lines;
}

void WorkerProcess::release() {
  child_.channel.reset();
  released_ = true;
}

bool WorkerProcess::kill() {
  if (killed_) return *killed_;
  ::kill(-child_.pid, SIGKILL);
  ::kill(child_.pid, SIGKILL);
  // Tearing down a context takes the driver a moment.
  killed_ = ends_within(std::max(1.0, 10 * timeout_scale_));
  waitpid(child_.pid, nullptr, WNOHANG);
  // The worker's helpers share its output, which ends when the last of them has cleaned up.
  for (const Stopwatch waiting; *killed_ && child_.output && waiting.seconds() < helper_seconds;) {
    pollfd readable{.fd = child_.output.get(), .events = POLLIN};
    poll(&readable, 1, tick_ms);
    std::string unread;
    drain(child_.output, unread);
  }
  return *killed_;
}

void WorkerProcess::await_any(const std::vector<const WorkerProcess*>& workers,
                              const Interrupts& interrupts) {
  std::vector<pollfd> watched{{.fd = interrupts.descriptor(), .events = POLLIN}};
  for (const WorkerProcess* worker : workers) {
    watched.push_back({.fd = worker->child_.channel.get(), .events = POLLIN});
    watched.push_back({.fd = worker->child_.output.get(), .events = POLLIN});
  }
  poll(watched.data(), watched.size(), tick_ms);
}

}  // namespace gpuvet
