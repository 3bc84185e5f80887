#include "harness/worker/device/ptx_module.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/base/stopwatch.hpp"
#include "harness/worker/device/driver_call.hpp"

namespace gpuvet {
namespace {

void require_compiled(cudaError_t result, const std::string& log) {
  switch (result) {
    case cudaErrorUnsupportedPtxVersion:
      throw Stopped({.code = "check.not_applicable",
                     .summary = "This build's PTX is newer than the driver."});
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      throw Stopped({.code = "conformance.violated",
                     .summary = "The driver cannot compile PTX.",
                     .evidence = {fmt::format("{}: it needs its libnvidia-ptxjitcompiler",
                                              cudaGetErrorName(result))}});
    case cudaErrorInvalidPtx:
      throw Stopped({.code = "conformance.violated",
                     .summary = "The driver's compiler rejects valid PTX.",
                     .evidence = split(trim(log), '\n')});
    default:
      require(result, "compiling PTX");
  }
}

}  // namespace

PtxModule::PtxModule(std::string ptx, bool optimised) {
  // A text that is new each time, or the driver's cache would answer for the compiler.
  ptx += fmt::format("// {}\n", monotonic_ns());
  std::array<char, 1000> log{};
  std::array options{CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_ERROR_LOG_BUFFER,
                     CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, options.size()> values{
      std::bit_cast<void*>(std::uintptr_t{optimised ? 4U : 0U}), log.data(),
      std::bit_cast<void*>(log.size() - 1)};
  CUmodule loaded = nullptr;
  const cudaError_t result =
      GPUVET_DRIVER(cuModuleLoadDataEx, &loaded, ptx.c_str(), static_cast<unsigned>(options.size()),
                    options.data(), values.data());
  require_compiled(result, log.data());
  module_ = {loaded, [](CUmodule each) { GPUVET_DRIVER(cuModuleUnload, each); }};
}

void PtxModule::launch_with(const std::string& kernel, LaunchShape shape, const Stream& stream,
                            void** arguments) const {
  CUfunction function = nullptr;
  require(GPUVET_DRIVER(cuModuleGetFunction, &function, module_.get(), kernel.c_str()),
          "finding a compiled kernel");
  if (shape.shared_bytes > 0) {
    require(
        GPUVET_DRIVER(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                      static_cast<int>(shape.shared_bytes)),
        "asking for shared memory");
  }
  require(GPUVET_DRIVER(cuLaunchKernel, function, shape.blocks, 1U, 1U, shape.threads, 1U, 1U,
                        shape.shared_bytes, stream.get(), arguments, nullptr),
          "launching a compiled kernel");
}

int driver_cuda_version() {
  int version = 0;
  require(GPUVET_DRIVER(cuDriverGetVersion, &version), "asking for the driver's version");
  return version;
}

}  // namespace gpuvet
