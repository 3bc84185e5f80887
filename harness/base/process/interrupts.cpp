#include "harness/base/process/interrupts.hpp"

#include <sys/signalfd.h>

namespace gpuvet {

Interrupts::Interrupts() {
  sigset_t wanted{};
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGINT);
  sigaddset(&wanted, SIGTERM);
  // Under nohup a hang-up must stay ignored, and blocking it would queue it.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&wanted, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &wanted, &earlier_mask_);
  signals_ = FileDescriptor(signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC));
}

Interrupts::~Interrupts() {
  raised();
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

bool Interrupts::raised() {
  for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) raised_ = true;
  return raised_;
}

}  // namespace gpuvet
