#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

#include "harness/worker/device/stopped.hpp"
#include "harness/worker/device/stream.hpp"

namespace gpuvet::concurrency {

/// What `enqueue` puts into a stream, captured to be launched there. Worker only.
class Graph {
 public:
  Graph(const Stream& stream, const std::function<void()>& enqueue) : stream_(stream.get()) {
    require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "capturing a graph");
    enqueue();
    cudaGraph_t graph = nullptr;
    require(cudaStreamEndCapture(stream_, &graph), "capturing a graph");
    cudaGraphExec_t executable = nullptr;
    const cudaError_t result = cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    require(result, "instantiating a graph");
    executable_.reset(executable);
  }

  void launch() const { require(cudaGraphLaunch(executable_.get(), stream_), "launching a graph"); }

 private:
  cudaStream_t stream_;
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> executable_{
      nullptr, cudaGraphExecDestroy};
};

}  // namespace gpuvet::concurrency
