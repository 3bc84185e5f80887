#pragma once

#include <functional>

#include "harness/device/event.hpp"
#include "harness/device/stream.hpp"
#include "harness/result/facts.hpp"
#include "kernels/clocks.hpp"
#include "kernels/pattern.hpp"

namespace gpuvet {

using kernels::Pattern;
using kernels::PatternKind;

/// Creates the process's context on this GPU. Throws Stopped.
void open_context(const Gpu& gpu);
/// The same, but a refusal is returned.
cudaError_t try_open_context(const Gpu& gpu);

Stop hang(double seconds);

/// What the checks of one worker share, because it is slow to make. It needs an open context.
class Device {
 public:
  explicit Device(const HangWatch& watch) : stream_(watch), second_stream_(watch) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] const Stream& second_stream() const { return second_stream_; }

  void fill(Span target, Pattern pattern) const;

  /// The seconds that the GPU takes for what `enqueue` puts into stream().
  double time(const std::function<void()>& enqueue) const;

  /// Pinned memory that stays for the next check, since pinning costs 0.6 s a GiB. Asking for
  /// more than before frees what earlier calls gave.
  Span pinned(std::size_t bytes);

  /// The share of the GPU's time that other contexts are taking now.
  [[nodiscard]] double time_lost_percent() const;
  [[nodiscard]] static bool is_mps_client();

 private:
  Stream stream_;
  Stream second_stream_;
  Event start_;
  Event end_;
  DeviceValue<kernels::SpinReport> spin_report_{stream_};
  Buffer pinned_;
};

}  // namespace gpuvet
