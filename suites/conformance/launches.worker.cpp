#include "harness/worker/device/ptx_module.hpp"
#include "kernels/conformance.hpp"
#include "kernels/memory.hpp"
#include "suites/conformance/assertions.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::conformance {
namespace {

using kernels::Exchange;

/// For sm_50, which every later GPU compiles. Thread n writes n * n + addend.
constexpr const char* squares_ptx = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry squares(.param .u64 target, .param .u32 addend) {
  .reg .u32 %n, %value;
  .reg .u64 %address;
  ld.param.u64 %address, [target];
  ld.param.u32 %value, [addend];
  cvta.to.global.u64 %address, %address;
  mov.u32 %n, %tid.x;
  mad.lo.u32 %value, %n, %n, %value;
  mad.wide.u32 %address, %n, 4, %address;
  st.global.u32 [%address], %value;
  ret;
}
)";

void test_jit(Assertions& assertions) {
  if (variable("CUDA_DISABLE_PTX_JIT") == "1") {
    throw Stopped({.code = "check.not_applicable", .summary = "CUDA_DISABLE_PTX_JIT is set."});
  }
  constexpr unsigned threads = 64;
  const Stream& stream = assertions.context().stream();
  const DeviceValue<std::array<unsigned, threads>> squares(stream);
  constexpr unsigned addend = 0xC0DE;
  const PtxModule module(squares_ptx);
  module.launch("squares", {.threads = threads}, stream, squares.get(), addend);
  const auto found = squares.read();
  for (unsigned n = 0; n < threads; ++n)
    assertions.expect(fmt::format("thread {} wrote", n), found.at(n), (n * n) + addend);
}

void expect_exchange(Assertions& assertions, unsigned blocks,
                     decltype(kernels::exchange_in_grid)* launch) {
  const Stream& stream = assertions.context().stream();
  const DeviceValue<Exchange> exchange(stream);
  const cudaError_t result = launch(exchange.get(), blocks, stream.get());
  if (result == cudaErrorNotSupported) {
    throw Stopped({.code = "check.not_applicable",
                   .summary = "This build or system does not support this kind of launch."});
  }
  assertions.must(result, "launching");
  assertions.expect("reads after the barrier that saw the write before it",
                    exchange.read().fresh_reads, blocks * Exchange::rounds);
}

void test_cooperative(Assertions& assertions) {
  Assertions::need(cudaDevAttrCooperativeLaunch, "cooperative launch");
  const auto sms = static_cast<unsigned>(attribute_of_gpu(cudaDevAttrMultiProcessorCount));
  expect_exchange(assertions, std::min(sms, Exchange::most_blocks), kernels::exchange_in_grid);
}

void test_clusters(Assertions& assertions) {
  Assertions::need(cudaDevAttrClusterLaunch, "thread block clusters");
  expect_exchange(assertions, 16 * kernels::cluster_blocks, kernels::exchange_in_clusters);
}

void test_errors(Assertions& assertions) {
  const cudaStream_t queue = assertions.context().stream().get();
  const auto too_many = static_cast<unsigned>(attribute_of_gpu(cudaDevAttrMaxThreadsPerBlock)) + 1;
  // CUDA 13's runtime passes on the driver's word for these, where earlier ones had their own.
  const auto bad_shape = {cudaErrorInvalidConfiguration, cudaErrorInvalidValue};
  assertions.expect_error("a block of too many threads",
                          kernels::launch_empty(1, too_many, 0, queue), bad_shape);
  assertions.expect_error("a grid of no blocks", kernels::launch_empty(0, 1, 0, queue), bad_shape);
  assertions.expect_error("too much shared memory", kernels::launch_empty(1, 1, gib, queue),
                          bad_shape);
  // Far more than any host could lend, as WSL would.
  void* memory = nullptr;
  assertions.expect_error("an allocation of 64 TiB", cudaMalloc(&memory, 65536 * gib),
                          {cudaErrorMemoryAllocation});
  assertions.expect_error("a launch after those errors", kernels::launch_empty(1, 1, 0, queue),
                          {cudaSuccess});
  assertions.expect_usable(Buffer::on_device(mib).span(), 1, "memory after those errors");
}

void test_capture(Assertions& assertions) {
  Context& context = assertions.context();
  const Stream& stream = context.stream();
  const Buffer first = Buffer::on_device(mib);
  const Buffer second = Buffer::on_device(mib);
  const Pattern earlier{.seed = 1};
  const Pattern captured{.seed = 2};
  assertions.expect_usable(first.span(), earlier.seed, "before the capture");
  require(kernels::copy(second.span(), first.span(), stream.get()), "copying");

  assertions.must(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal),
                  "beginning a capture");
  context.device().fill(first.span(), captured);
  require(kernels::copy(second.span(), first.span(), stream.get()), "capturing a copy");
  cudaGraph_t graph = nullptr;
  assertions.must(cudaStreamEndCapture(stream.get(), &graph), "ending a capture");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph_owner(graph,
                                                                             cudaGraphDestroy);
  std::size_t nodes = 0;
  assertions.must(cudaGraphGetNodes(graph, nullptr, &nodes), "counting its nodes");
  assertions.expect("the nodes of two captured kernels", nodes, 2U);
  context.verifier().verify(second.span(), earlier,
                            "after a capture, which must run nothing, offset");

  cudaGraphExec_t executable = nullptr;
  assertions.must(cudaGraphInstantiateWithFlags(&executable, graph, 0), "instantiating the graph");
  const std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> owner(
      executable, cudaGraphExecDestroy);
  for (int replay = 0; replay < 2; ++replay) {
    for (const Buffer* each : {&first, &second})
      context.device().fill(each->span(), captured.inverse());
    assertions.must(cudaGraphLaunch(executable, stream.get()), "launching the graph");
    context.verifier().verify(second.span(), captured, "after a replay, offset");
  }
}

}  // namespace

void measure_ptx_jit(Context& context) {
  run_test(context, test_jit);
}

void measure_cooperative_launch(Context& context) {
  run_test(context, test_cooperative);
}

void measure_cluster_launch(Context& context) {
  run_test(context, test_clusters);
}

void measure_graph_capture(Context& context) {
  run_test(context, test_capture);
}

void measure_errors(Context& context) {
  run_test(context, test_errors);
}

}  // namespace gpuvet::conformance
