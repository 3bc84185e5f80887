#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

/// The costs that driver upgrades tend to change. They have no physical limit.
namespace gpuvet::concurrency {
namespace {

MetricSpec cost(const char* name, const char* counts, const char* unit = "us") {
  return {.name = name, .unit = unit, .better = Better::lower, .counts = counts};
}

Descriptor of_calls(Descriptor check) {
  check.method +=
      " A pinned thread times short batches, in five rounds that are spread over the run. The "
      "result is the 10th percentile of the best round. A fixed CPU workload is timed too, to show "
      "how busy the host is.";
  check.execution.in_rounds = true;
  return check;
}

std::string launch_rate(const Evidence& evidence) {
  return figure_text(1e3 / metric_value(evidence.record, "back_to_back")) + " thousand launches/s";
}

}  // namespace

Descriptor kernel_launch() {
  return of_calls({.purpose = "The overhead of launching a kernel.",
                   .method = "Launches kernels that add one to a counter, which is verified.",
                   .metrics = {cost("latency", "host time from launch until the kernel completes"),
                               cost("back_to_back", "host time per launch, in batches of 1,000")},
                   .assess = launch_blocking,
                   .note = launch_rate});
}

Descriptor graph_launch() {
  return of_calls(
      {.purpose = "The overhead of launching a graph.",
       .method = "Launches a chain of 16 kernels that add one to a counter, which is verified.",
       .metrics = {cost("latency", "host time from launch until the graph completes")}});
}

Descriptor synchronisation() {
  return of_calls({.purpose = "The overhead of synchronising with the GPU.",
                   .method = "Times cudaStreamSynchronize and cudaDeviceSynchronize.",
                   .metrics = {cost("after_kernel", "a launch and the stream's synchronisation"),
                               cost("idle_stream", "the call on an idle stream"),
                               cost("idle_device", "the call on an idle device")}});
}

Descriptor allocation() {
  return of_calls(
      {.purpose = "The overhead of allocating device memory.",
       .method = "Allocates and frees 64 MiB, and verifies that such a block holds data.",
       .metrics = {cost("device", "cudaMalloc and cudaFree")}});
}

Descriptor pointer_query() {
  return of_calls(
      {.purpose =
           "The overhead of querying a pointer's attributes, as MPI libraries do for each message.",
       .method = "Times cudaPointerGetAttributes, and verifies every answer.",
       .metrics = {cost("device_pointer", "a call")}});
}

Descriptor context_creation() {
  return {.purpose = "How long it takes to start CUDA and create a context.",
          .method = "A fresh process starts CUDA, creates a context, and does verified work.",
          .execution = {.worker_context = false, .starts_processes = true},
          .metrics = {cost("context", "creating the primary context", "ms"),
                      cost("cuda_start", "the first call, with the driver already loaded", "ms")}};
}

}  // namespace gpuvet::concurrency
