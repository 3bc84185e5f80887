#include "harness/worker/device/stream.hpp"

#include <cuda_runtime_api.h>

#include <thread>

#include "harness/base/stopwatch.hpp"
#include "harness/worker/device/stopped.hpp"

namespace gpuvet {

void Stream::Destroy::operator()(cudaStream_t stream) const {
  cudaStreamDestroy(stream);
}

Stream::Stream(HangWatch watch, unsigned flags, int priority) : watch_(std::move(watch)) {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithPriority(&stream, flags, priority), "creating a stream");
  stream_.reset(stream);
}

void Stream::wait_for(cudaStream_t stream) const {
  const Stopwatch waiting;
  for (;;) {
    // The time is read first: a process that was suspended must ask once more before it judges.
    const double seconds = waiting.seconds();
    const cudaError_t state = cudaStreamQuery(stream);
    if (state != cudaErrorNotReady) {
      require(state, "waiting for the GPU");
      return;
    }
    if (seconds > watch_.seconds) watch_.report_and_exit();
    if (seconds > 1e-3) std::this_thread::yield();
  }
}

void Stream::copy(Span target, Span source) const {
  require(cudaMemcpyAsync(target.data, source.data, target.bytes, cudaMemcpyDefault, get()),
          "copying memory");
}

void Stream::zero(Span target) const {
  require(cudaMemsetAsync(target.data, 0, target.bytes, get()), "clearing memory");
}

}  // namespace gpuvet
