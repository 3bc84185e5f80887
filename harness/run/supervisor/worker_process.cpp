#include "harness/run/supervisor/worker_process.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>

#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/waiting.hpp"
#include "harness/base/stopwatch.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/result.hpp"

namespace gpuvet {
namespace {

constexpr std::size_t longest_line = std::size_t{8} << 20U;
constexpr std::size_t kept_output = 2000;

constexpr double helper_seconds = 10;

Environment worker_environment(const std::string& visible_gpus, bool for_workload) {
  Environment environment = current_environment();
  if (!visible_gpus.empty()) environment["CUDA_VISIBLE_DEVICES"] = visible_gpus;
  if (for_workload) return environment;
  // These would change what is run, or in which precision.
  const Strings dropped{"BENCHMARK_*", "GTEST_*", "NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULAT*"};
  std::erase_if(environment,
                [&](const auto& entry) { return any_glob_matches(dropped, entry.first); });
  if (visible_gpus.empty()) return environment;
  // What the checks have the driver compile would fill the user's cache.
  environment["CUDA_CACHE_DISABLE"] = "1";
  // The probe keeps these, and records them.
  for (const char* name : jit_variables) environment.erase(name);
  return environment;
}

}  // namespace

std::string default_worker_program() {
  const std::string chosen = variable("GPUVET_WORKER");
  return chosen.empty() ? executable_folder() + "/gpuvet-worker" : chosen;
}

Stop invalid_output(const std::string& line, const std::string& problem) {
  return {.code = "worker.rubbish",
          .summary = "The worker process sent invalid output.",
          .evidence = {problem, "the output began: " + line.substr(0, 80)}};
}

WorkerProcess::WorkerProcess(const WorkerSettings& settings, const std::string& mode,
                             const std::string& visible_gpus, bool for_workload)
    : child_(spawn({settings.program, mode}, worker_environment(visible_gpus, for_workload))),
      timeout_scale_(settings.timeout_scale) {}

WorkerProcess::WorkerProcess(const WorkerSettings& settings, const std::function<void()>& work)
    : child_(spawn(work)), timeout_scale_(settings.timeout_scale) {}

WorkerProcess::~WorkerProcess() {
  if (released_ && !killed_) std::ignore = ends_within(2 * timeout_scale_);
  kill();
}

void WorkerProcess::send(const std::string& line) const {
  child_.channel.send(line);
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

void WorkerProcess::read_output() {
  child_.output.read_available();
  std::string& printed = child_.output.received();
  if (printed.size() > kept_output) printed.erase(0, printed.size() - kept_output);
}

WorkerProcess::News WorkerProcess::news() {
  // Asked before reading, so that a worker's last line is never missed.
  const auto end = ending();
  read_output();
  child_.channel.read_available();
  if (auto line = child_.channel.take_line()) return std::move(*line);
  if (const std::string& rest = child_.channel.received(); rest.size() > longest_line) {
    return invalid_output(rest, "a line is not terminated");
  }
  if (!end) return {};
  return Stop{.code = "worker.crashed",
              .summary = "The worker process " + *end + ".",
              .evidence = last_output()};
}

std::variant<Facts, Stop> WorkerProcess::await_facts(const Interrupts& interrupts,
                                                     Patience patience) {
  const double seconds = patience.seconds * timeout_scale_;
  const Stopwatch waiting;
  News heard;
  const auto is_over = [&] {
    heard = news();
    if (interrupts.raised() && waiting.seconds() >= patience.seconds_after_interrupt)
      heard = interrupted();
    return !std::holds_alternative<std::monostate>(heard);
  };
  if (!within(seconds, is_over,
              {&interrupts.descriptor(), &child_.channel.socket(), &child_.output.socket()})) {
    patience.timed_out.evidence.back() += fmt::format(" timed out after {:g} s", seconds);
    return patience.timed_out;
  }
  const auto* line = std::get_if<std::string>(&heard);
  if (line == nullptr) return std::get<Stop>(heard);
  try {
    return from_json_text<Facts>(*line, "the probe");
  } catch (const InputError& error) {
    return invalid_output(*line, error.what());
  }
}

Strings WorkerProcess::last_output() const {
  constexpr std::ptrdiff_t most_lines = 5;
  Strings lines;
  for (const std::string& line : split(child_.output.received(), '\n')) {
    if (!trim(line).empty()) lines.push_back("it printed: " + trim(line).substr(0, 300));
  }
  if (std::ssize(lines) > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
  return lines;
}

void WorkerProcess::release() {
  child_.channel.close();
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
  const auto has_no_helpers = [this] {
    read_output();
    return !child_.output.is_open();
  };
  if (*killed_) within(helper_seconds, has_no_helpers, {&child_.output.socket()});
  return *killed_;
}

void WorkerProcess::await_any(const std::vector<const WorkerProcess*>& workers,
                              const Interrupts& interrupts) {
  Descriptors watched{&interrupts.descriptor()};
  for (const WorkerProcess* worker : workers) {
    watched.insert(watched.end(),
                   {&worker->child_.channel.socket(), &worker->child_.output.socket()});
  }
  await_readable(watched, tick_ms);
}

}  // namespace gpuvet
