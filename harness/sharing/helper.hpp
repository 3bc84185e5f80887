#pragma once

#include <string>

#include "harness/supervisor/spawn.hpp"

namespace gpuvet {

/// Reads from a descriptor that does not block, up to a newline or the end. The supervisor's
/// deadline is the only limit.
std::string read_line(const FileDescriptor& source);

/// Another process of the worker's program, in another mode. It shares the worker's output, by
/// which the supervisor knows when it has gone.
class Helper {
 public:
  Helper(const std::string& mode, const Environment& environment, bool outlives_worker = false);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  /// Waits until it has ended.
  ~Helper();

  void send(const std::string& line) const;
  /// Throws Stopped if the helper has died.
  [[nodiscard]] std::string receive() const;
  /// Closes the channel, which tells the helper to end.
  void release() { child_.channel.reset(); }

  [[nodiscard]] int pid() const { return child_.pid; }

 private:
  Child child_;
};

/// For a helper that undoes something: a signal to every gpuvet process must not end it first.
void ignore_interrupts();

}  // namespace gpuvet
