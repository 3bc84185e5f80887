#include "harness/base/stopwatch.hpp"
#include "harness/worker/sharing/participant.hpp"
#include "kernels/trace.hpp"
#include "suites/concurrency/call_timer.hpp"
#include "suites/concurrency/graph.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {
namespace {

/// Kernels that each add one, so that every launch is accounted for.
class Counter {
 public:
  explicit Counter(Context& context) : context_(&context), value_(context.stream()) {}

  void enqueue() const {
    require(kernels::count(value_.get(), context_->stream().get()), "launching");
  }
  void expect(std::uint64_t more) { expected_ += more; }
  void launch() {
    enqueue();
    expect(1);
  }
  void verify() const { context_->verify_equal("kernels that ran", expected_, value_.read()); }

 private:
  Context* context_;
  DeviceValue<std::uint32_t> value_;
  std::uint64_t expected_ = 0;
};

}  // namespace

void measure_kernel_launch(Context& context) {
  CallTimer timer(context);
  Counter counter(context);
  const auto wait = [&] { context.stream().wait(); };
  timer.time("latency", {.count = 41, .calls = 20}, [&] {
    counter.launch();
    wait();
  });
  timer.time("back_to_back", {.count = 5, .calls = 1000}, [&] { counter.launch(); }, wait);
  counter.verify();
}

void measure_graph_launch(Context& context) {
  CallTimer timer(context);
  constexpr std::size_t nodes = 16;
  context.parameter("kernels", nodes);
  Counter counter(context);
  counter.launch();
  const Graph chain(context.stream(), [&] {
    for (std::size_t i = 0; i < nodes; ++i) counter.enqueue();
  });
  timer.time("latency", {.count = 31, .calls = 10}, [&] {
    chain.launch();
    counter.expect(nodes);
    context.stream().wait();
  });
  counter.verify();
}

void measure_synchronisation(Context& context) {
  CallTimer timer(context);
  Counter counter(context);
  // These calls block without a limit, so a hang is looked for first.
  counter.launch();
  context.stream().wait();
  const auto synchronise = [&] {
    require(cudaStreamSynchronize(context.stream().get()), "synchronising");
  };
  timer.time("after_kernel", {.count = 31, .calls = 20}, [&] {
    counter.launch();
    synchronise();
  });
  timer.time("idle_stream", {.count = 21, .calls = 100}, synchronise);
  timer.time("idle_device", {.count = 21, .calls = 100},
             [] { require(cudaDeviceSynchronize(), "synchronising"); });
  counter.verify();
}

void measure_allocation(Context& context) {
  CallTimer timer(context);
  const std::size_t bytes = context.fitting(64 * mib, 8);
  context.parameter("bytes", bytes);
  timer.time("device", {.count = 15, .calls = 2}, [&] {
    void* memory = nullptr;
    require(cudaMalloc(&memory, bytes), "allocating device memory");
    require(cudaFree(memory), "freeing device memory");
  });
  const Buffer buffer = Buffer::on_device(bytes);
  context.device().fill(buffer.span(), {.seed = 1});
  context.verifier().verify(buffer.span(), {.seed = 1}, "offset");
}

void measure_pointer_query(Context& context) {
  CallTimer timer(context);
  const Buffer buffer = Buffer::on_device(kernels::granule_bytes);
  std::uint64_t misnamed = 0;
  timer.time("device_pointer", {.count = 41, .calls = 500}, [&] {
    cudaPointerAttributes attributes{};
    require(cudaPointerGetAttributes(&attributes, buffer.span().data), "asking about a pointer");
    if (attributes.type != cudaMemoryTypeDevice) ++misnamed;
  });
  context.verify_equal("device pointers reported as another type", 0, misnamed);
}

void measure_context_creation(Context& context) {
  Report opening;
  const double seconds = context.timed([&] {
    Participants fresh(context, 1);
    fresh.at(0).ask({.action = Action::work, .duration_ns = 100'000});
    opening = fresh.openings().front();
    return opening.seconds.at(1);
  });
  context.metric("context", 1e3 * seconds);
  context.metric("cuda_start", 1e3 * opening.seconds.at(0));
}

}  // namespace gpuvet::concurrency
