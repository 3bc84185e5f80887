#pragma once

#include <chrono>
#include <thread>

namespace gpuvet {

/// The same in every process of the machine.
inline std::int64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Whether `holds` becomes true in that time.
bool within(double seconds, const auto& holds) {
  for (const Stopwatch waiting; !holds();) {
    if (waiting.seconds() > seconds) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace gpuvet
