#pragma once

#include "harness/worker/context.hpp"

namespace gpuvet::bandwidth {

/// Times work that must leave `expected` in `target`, and verifies that it did.
///
/// The target is spoiled just before. That shows a write that is lost, and it fills L2 with dirty
/// lines: the timed work then flushes as much as it leaves unflushed.
inline double timed_write(Context& context, Span target, Pattern expected,
                          const std::function<void()>& enqueue) {
  context.device().fill(target, expected.inverse());
  const double seconds = context.device().time(enqueue);
  context.verifier().verify(target, expected, "target offset");
  return seconds;
}

}  // namespace gpuvet::bandwidth
