#include "harness/base/process/waiting.hpp"

#include <poll.h>

#include "harness/base/stopwatch.hpp"

namespace gpuvet {

bool await_readable(const Descriptors& descriptors, int milliseconds) {
  std::vector<pollfd> watched;
  for (const FileDescriptor* each : descriptors)
    watched.push_back({.fd = each->get(), .events = POLLIN});
  return poll(watched.data(), watched.size(), milliseconds) > 0;
}

bool within(double seconds, const std::function<bool()>& holds, const Descriptors& wake_on) {
  for (const Stopwatch waiting; !holds();) {
    if (waiting.seconds() > seconds) return false;
    await_readable(wake_on, wake_on.empty() ? 2 : tick_ms);
  }
  return true;
}

}  // namespace gpuvet
