#pragma once

#include <set>
#include <vector>

#include "harness/worker/context.hpp"
#include "kernels/trace.hpp"
#include "suites/sharing/timeline.hpp"

namespace gpuvet::concurrency {

inline constexpr std::uint64_t millisecond_ns = 1'000'000;

/// Launches traced kernels on any streams, and then says when each ran.
class TracedLaunches {
 public:
  TracedLaunches(Context& context, std::size_t capacity);

  void launch(cudaStream_t stream, kernels::Work work);

  /// Waits for the kernels and verifies their work. They are in the order of launching.
  std::vector<timeline::Stretch> finish();
  [[nodiscard]] const std::vector<kernels::Trace>& traces() const { return traces_; }

 private:
  Context* context_;
  Buffer slots_;
  std::vector<kernels::Work> launched_;
  std::set<cudaStream_t> streams_;
  std::vector<kernels::Trace> traces_;
};

/// The best of three tries: a host that is held up between launches can only lower the number.
/// The first try also makes the streams' first use, which is slow.
int best_of_three(const std::function<int()>& count);

}  // namespace gpuvet::concurrency
