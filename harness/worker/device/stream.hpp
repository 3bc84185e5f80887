#pragma once

#include <driver_types.h>

#include <cstdlib>
#include <functional>
#include <memory>
#include <type_traits>

#include "harness/worker/device/buffer.hpp"

namespace gpuvet {

/// What to do when the GPU does not finish. The handler must end the process: unwinding would
/// free memory, and cudaFree waits for the GPU.
struct HangWatch {
  double seconds = 10;
  std::function<void()> report_and_exit = std::abort;
};

class Stream {
 public:
  /// A lower priority is more urgent.
  explicit Stream(HangWatch watch = {}, unsigned flags = cudaStreamNonBlocking, int priority = 0);

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  /// Waits for all work, but not for ever.
  void wait() const { wait_for(get()); }
  /// The same for another stream.
  void wait_for(cudaStream_t stream) const;
  /// By a copy engine, or however the driver sees fit.
  void copy(Span target, Span source) const;
  void zero(Span target) const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const;
  };
  std::unique_ptr<CUstream_st, Destroy> stream_;
  HangWatch watch_;
};

/// One small value in device memory, which kernels write and the host reads.
template <class T>
class DeviceValue {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Starts as zeros.
  explicit DeviceValue(const Stream& stream) : stream_(&stream) { clear(); }

  [[nodiscard]] T* get() const { return buffer_.span().template as<T>(); }
  void clear() const { stream_->zero(buffer_.span()); }

  [[nodiscard]] T read() const {
    // A copy to pageable memory blocks, so a hang must be caught before it.
    stream_->wait();
    T value{};
    stream_->copy({.data = &value, .bytes = sizeof value}, buffer_.span());
    stream_->wait();
    return value;
  }

 private:
  const Stream* stream_;
  Buffer buffer_ = Buffer::on_device(sizeof(T));
};

}  // namespace gpuvet
