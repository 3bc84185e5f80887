#include "harness/base/process/blocking.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <chrono>
#include <future>
#include <optional>
#include <system_error>
#include <thread>

#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/process/interrupts.hpp"
#include "harness/base/process/waiting.hpp"
#include "harness/base/stopwatch.hpp"

namespace gpuvet {

void run_or_give_up(const std::string& subject, double seconds, std::function<void()> work) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(work));
  std::future<void> done = task->get_future();
  std::thread thread;
  try {
    thread = std::thread([task] { (*task)(); });
  } catch (const std::system_error&) {
    // A process that may have no more threads must still be able to say so.
    (*task)();
  }
  const Stopwatch waiting;
  std::optional<Stopwatch> since_interrupt;
  while (done.wait_for(std::chrono::milliseconds(tick_ms)) != std::future_status::ready) {
    if (!since_interrupt && is_interrupted()) since_interrupt.emplace();
    if (waiting.seconds() > seconds || (since_interrupt && since_interrupt->seconds() > 1)) {
      thread.detach();
      throw InputError(fmt::format(
          "{}: still blocked after {:.0f} s; is it a pipe that nothing reads, or a hung mount?",
          subject, waiting.seconds()));
    }
  }
  if (thread.joinable()) thread.join();
  done.get();
}

void write_or_drop(int descriptor, std::string_view text, double seconds) {
  pollfd room{.fd = descriptor, .events = POLLOUT};
  if (seconds == 0 && poll(&room, 1, 0) <= 0) return;
  try {
    run_or_give_up({}, 1 + seconds,
                   [descriptor, own = std::string(text)] { write_all(descriptor, own); });
  } catch (const InputError&) {
    return;
  }
}

}  // namespace gpuvet
