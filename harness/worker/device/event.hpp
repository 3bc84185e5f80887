#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "harness/worker/device/stopped.hpp"

namespace gpuvet {

class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    require(cudaEventCreate(&event), "creating an event");
    event_.reset(event);
  }

  void record(cudaStream_t stream) const {
    require(cudaEventRecord(event_.get(), stream), "recording an event");
  }
  /// Later work in `stream` waits for this event.
  void hold_back(cudaStream_t stream) const {
    require(cudaStreamWaitEvent(stream, event_.get(), 0), "ordering two streams");
  }
  /// What `enqueue` puts into the two streams starts together, and `main` then waits for both.
  void fork_and_join(cudaStream_t main, cudaStream_t side, const auto& enqueue) const {
    record(main);
    hold_back(side);
    enqueue();
    record(side);
    hold_back(main);
  }
  /// Both must have happened.
  [[nodiscard]] double seconds_since(const Event& earlier) const {
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()),
            "reading a timer");
    return milliseconds * 1e-3;
  }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

}  // namespace gpuvet
