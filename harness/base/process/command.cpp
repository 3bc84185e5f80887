#include "harness/base/process/command.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

namespace gpuvet {

Command::Command(Strings words, const Environment& environment)
    : child_(spawn(std::move(words), environment,
                   {.answers_on_stdout = true, .death_signal = SIGHUP})) {}

Command::~Command() {
  signal(SIGKILL);
  // One that is stuck in the kernel must not hold this process.
  within(1, [this] { return waitpid(child_.pid, nullptr, WNOHANG) != 0; });
}

void Command::send(const std::string& text) {
  unsent_ += text;
  unsent_.erase(0, child_.channel.send(unsent_));
}

void Command::end_input() {
  ends_input_ = true;
  if (unsent_.empty()) shutdown(child_.channel.socket().get(), SHUT_WR);
}

void Command::signal(int number) const {
  kill(-child_.pid, number);
}

void Command::exchange() {
  constexpr std::size_t kept_errors = 32768;
  if (!unsent_.empty()) {
    send({});
    if (ends_input_) end_input();
  }
  // Asked before reading, so that its last words are never missed. It is not reaped yet, which
  // keeps its group's number from being used again.
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(child_.pid), &end, WEXITED | WNOHANG | WNOWAIT);
  const std::size_t before = child_.channel.received().size();
  child_.channel.read_available();
  child_.output.read_available();
  std::string& printed = child_.output.received();
  if (printed.size() > kept_errors) printed.erase(0, printed.size() - kept_errors);
  if (end.si_pid != 0 && child_.channel.received().size() == before)
    status_ = end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
}

void Command::add_descriptors(Descriptors& watched) const {
  watched.insert(watched.end(), {&child_.channel.socket(), &child_.output.socket()});
}

CommandOutcome run_command(Strings words, const Environment& environment, const std::string& input,
                           double seconds) {
  Command command(std::move(words), environment);
  command.send(input);
  command.end_input();
  Descriptors watched;
  command.add_descriptors(watched);
  const bool has_ended = within(
      seconds,
      [&] {
        command.exchange();
        return command.status().has_value();
      },
      watched);
  return {.succeeded = command.status() == 0,
          .output = std::move(command.output().received()),
          .errors = has_ended ? trim(command.errors()) : "it timed out"};
}

}  // namespace gpuvet
