#include <bit>

#include "harness/worker/device/driver_call.hpp"
#include "suites/concurrency/traced_launches.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::concurrency {
namespace {

[[noreturn]] void stop_as_unsupported() {
  throw Stopped({.code = "check.not_applicable",
                 .summary = "This build, driver or GPU has no green contexts."});
}

#if CUDA_VERSION >= 12050
void require_support(cudaError_t result, const char* name) {
  if (result == cudaErrorNotSupported) stop_as_unsupported();
  require(result, name);
}
#define DRIVER(function, ...) require_support(GPUVET_DRIVER(function, __VA_ARGS__), #function)

/// A green context on some SMs, and a stream in it.
class Partition {
 public:
  Partition(CUdevResource sms, CUdevice device) : sm_count_(sms.sm.smCount) {
    CUdevResourceDesc description = nullptr;
    DRIVER(cuDevResourceGenerateDesc, &description, &sms, 1U);
    CUgreenCtx made = nullptr;
    DRIVER(cuGreenCtxCreate, &made, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
    context_ = {made,
                SharedLibrary("libcuda.so.1").symbol<CUresult(CUgreenCtx)>("cuGreenCtxDestroy")};
    CUstream stream = nullptr;
    DRIVER(cuGreenCtxStreamCreate, &stream, made, CU_STREAM_NON_BLOCKING, 0);
    stream_.reset(stream);
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] unsigned sm_count() const { return sm_count_; }

 private:
  unsigned sm_count_;
  std::unique_ptr<CUgreenCtx_st, CUresult (*)(CUgreenCtx)> context_{nullptr, nullptr};
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
};

void measure_partitions(Context& context) {
  int device = 0;
  require(cudaGetDevice(&device), "asking for the GPU");
  CUdevResource all{};
  DRIVER(cuDeviceGetDevResource, device, &all, CU_DEV_RESOURCE_TYPE_SM);
  std::array<CUdevResource, 2> parts{};
  unsigned count = parts.size();
  DRIVER(cuDevSmResourceSplitByCount, parts.data(), &count, &all, nullptr, 0U, all.sm.smCount / 4);
  if (count < parts.size()) stop_as_unsupported();
  const std::array partitions{Partition(parts[0], device), Partition(parts[1], device)};
  context.detail("sms_each", std::int64_t{partitions[0].sm_count()});

  bool confined = true;
  context.metric("at_once", best_of_three([&] {
                   TracedLaunches launches(context, 2);
                   for (const Partition& each : partitions) {
                     launches.launch(each.stream(), {.duration_ns = 2 * millisecond_ns,
                                                     .blocks = all.sm.smCount,
                                                     .threads = 32});
                   }
                   const auto ran = launches.finish();
                   std::array<unsigned, 2> used{};
                   for (std::size_t word = 0; word < std::size(kernels::Trace{}.sms); ++word) {
                     const auto& traces = launches.traces();
                     confined = confined && (traces[0].sms[word] & traces[1].sms[word]) == 0;
                     for (std::size_t i = 0; i < 2; ++i)
                       used.at(i) += static_cast<unsigned>(std::popcount(traces[i].sms[word]));
                   }
                   confined = confined && used[0] <= partitions[0].sm_count() &&
                              used[1] <= partitions[1].sm_count();
                   return timeline::most_at_once(ran);
                 }));
  context.detail("confined", confined);
}
#else
void measure_partitions(Context& /*context*/) {
  stop_as_unsupported();
}
#endif

}  // namespace

void measure_green_contexts(Context& context) {
  measure_partitions(context);
}

}  // namespace gpuvet::concurrency
