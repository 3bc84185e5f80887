#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/model/facts/facts.hpp"
#include "harness/model/facts/stop.hpp"

/// What a worker and the processes of a sharing experiment say to each other.
namespace gpuvet {

enum class Action : std::uint8_t {
  /// Creates the context. It comes first.
  open,
  /// One traced kernel of one thread.
  work,
  /// A block of 1,024 threads on each SM, which holds values in registers and shared memory.
  hold_state,
  /// More blocks than the GPU has room for.
  fill_gpu,
  /// Short kernels, one at a time.
  short_kernels,
  allocate,
  second_thread,
  second_context,
  /// Opens another process's memory, verifies its pattern and writes the inverse.
  invert_shared,
  /// An illegal write.
  fault,
};
constexpr auto names(Action /*unused*/) {
  return std::array{"open",     "work",          "hold_state",     "fill_gpu",      "short_kernels",
                    "allocate", "second_thread", "second_context", "invert_shared", "fault"};
}

struct Order {
  Action action = Action::open;
  std::optional<Gpu> gpu;
  /// When to begin, on the monotonic clock, which all processes share.
  std::int64_t begin_at_ns = 0;
  std::uint64_t duration_ns = 0;
  std::optional<std::uint64_t> steps;
  std::uint32_t seed = 0;
  std::uint64_t bytes = 0;
  /// The bytes of an IPC handle.
  std::vector<int> handle;
  UnknownKeys unknown;
};

struct Report {
  /// Set when the order could not be carried out.
  std::optional<Stop> stop;
  /// CUDA's answer, where being refused is what is tested.
  int code = 0;
  bool mps_client = false;
  double time_lost_percent = 0;
  std::int64_t began_at_ns = 0;
  /// By the host's clock: for `open`, CUDA's start and the context's; else each kernel's.
  std::vector<double> seconds;
  /// By the GPU's timer: where each stretch of running began and ended.
  std::vector<std::uint64_t> edges_ns;
  std::uint64_t timer_step_ns = 0;
  std::uint64_t steps = 0;
  std::uint64_t most_resident = 0;
  std::uint64_t verified_bytes = 0;
  std::uint64_t wrong = 0;
  UnknownKeys unknown;
};

}  // namespace gpuvet
