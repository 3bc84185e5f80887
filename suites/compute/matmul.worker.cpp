#include "suites/compute/matmul.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <array>

#include "harness/worker/device/stopped.hpp"
#include "suites/toolkit_library.hpp"

// The function of that name in the loaded library, with the header's type.
#define CUBLASLT(function) find<decltype(function)>(library_, #function)

namespace gpuvet::compute {
namespace {

using kernels::NumberFormat;

[[noreturn]] void stop_for_library(std::string evidence) {
  throw Stopped(
      {.code = "library.missing",
       .summary = "cuBLASLt cannot be loaded; compute.gemm_* and the burn-in's GEMMs need it.",
       .evidence = {std::move(evidence)}});
}

SharedLibrary load_cublaslt() {
  const std::string name = fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR);
  SharedLibrary found = toolkit_library(name);
  if (!found) stop_for_library(found.facts().error);
  return found;
}

template <class Function>
Function* find(const SharedLibrary& library, const char* name) {
  auto* function = library.symbol<Function>(name);
  if (function == nullptr) stop_for_library(library.facts().path + " lacks " + name);
  return function;
}

void require_cublas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  // An earlier fault of the GPU shows as a failure of whatever comes next.
  require(cudaGetLastError(), action);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) require(cudaErrorMemoryAllocation, action);
  throw Stopped(
      {.code = "library.error",
       .summary = "cuBLASLt reported an error.",
       .evidence = {fmt::format("while {}: status {}", action, static_cast<int>(status))}});
}

cudaDataType_t data_type(NumberFormat format) {
#if CUDART_VERSION >= 12080
  if (format == NumberFormat::fp4) return CUDA_R_4F_E2M1;
#endif
  constexpr std::array types{CUDA_R_64F,  CUDA_R_32F,     CUDA_R_32F, CUDA_R_16F,
                             CUDA_R_16BF, CUDA_R_8F_E4M3, CUDA_R_8I,  CUDA_R_32I};
  return types.at(static_cast<std::size_t>(format));
}

/// The accumulator's type, and the factors 1 and 0 in it.
struct Arithmetic {
  cublasComputeType_t compute;
  cudaDataType_t scale;
  const void* one;
  const void* zero;
};

Arithmetic arithmetic_for(NumberFormat input) {
  static constexpr std::array doubles{1.0, 0.0};
  static constexpr std::array floats{1.0F, 0.0F};
  static constexpr std::array integers{1, 0};
  const auto with = [](cublasComputeType_t compute, cudaDataType_t scale, const auto& factors) {
    return Arithmetic{
        .compute = compute, .scale = scale, .one = &factors.front(), .zero = &factors.back()};
  };
  if (input == NumberFormat::fp64) return with(CUBLAS_COMPUTE_64F, CUDA_R_64F, doubles);
  if (input == NumberFormat::int8) return with(CUBLAS_COMPUTE_32I, CUDA_R_32I, integers);
  return with(input == NumberFormat::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
              CUDA_R_32F, floats);
}

}  // namespace

Matmul::Matmul(const kernels::Gemm& gemm) : gemm_(gemm), library_(load_cublaslt()) {
  cublasLtHandle_t handle = nullptr;
  require_cublas(CUBLASLT(cublasLtCreate)(&handle), "starting cuBLASLt");
  handle_ = {handle, CUBLASLT(cublasLtDestroy)};
  describe_operation();
  input_layout_ = layout(gemm.input, gemm.depth);
  output_layout_ = layout(gemm.output, gemm.order);
  choose_algorithm();
}

void Matmul::describe_operation() {
  const Arithmetic arithmetic = arithmetic_for(gemm_.input);
  cublasLtMatmulDesc_t operation = nullptr;
  require_cublas(
      CUBLASLT(cublasLtMatmulDescCreate)(&operation, arithmetic.compute, arithmetic.scale),
      "describing the GEMM");
  operation_ = {operation, CUBLASLT(cublasLtMatmulDescDestroy)};
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    require_cublas(CUBLASLT(cublasLtMatmulDescSetAttribute)(
                       operation, attribute, static_cast<const void*>(&value), sizeof value),
                   "describing the GEMM");
  };
  // The only layout that FP8, FP4 and INT8 have on tensor cores.
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  if (gemm_.input == NumberFormat::fp8) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  if (gemm_.input != NumberFormat::fp4) return;
#if CUDART_VERSION >= 12080
  // Each 16 numbers have a scale in E4M3. All are 1, so their tiled order does not matter.
  constexpr int one = 0x38;
  scales_ = Buffer::on_device(std::size_t{gemm_.order} * gemm_.depth / 16);
  require(cudaMemsetAsync(scales_.span().data, one, scales_.span().bytes, nullptr),
          "setting the scale factors");
  require(cudaDeviceSynchronize(), "setting the scale factors");
  for (const auto mode : {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_DESC_B_SCALE_MODE})
    set(mode, std::int32_t{CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3});
  for (const auto scales :
       {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER})
    set(scales, scales_.span().data);
#else
  stop_for_library("FP4 needs a build with CUDA 12.8 or later");
#endif
}

Matmul::Owner<cublasLtMatrixLayoutOpaque_t> Matmul::layout(NumberFormat format,
                                                           unsigned rows) const {
  cublasLtMatrixLayout_t made = nullptr;
  require_cublas(
      CUBLASLT(cublasLtMatrixLayoutCreate)(&made, data_type(format), rows, gemm_.order, rows),
      "describing a matrix");
  return {made, CUBLASLT(cublasLtMatrixLayoutDestroy)};
}

void Matmul::choose_algorithm() {
  cublasLtMatmulPreference_t made = nullptr;
  require_cublas(CUBLASLT(cublasLtMatmulPreferenceCreate)(&made), "choosing an algorithm");
  const Owner<cublasLtMatmulPreferenceOpaque_t> preference(
      made, CUBLASLT(cublasLtMatmulPreferenceDestroy));
  const auto set = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    require_cublas(
        CUBLASLT(cublasLtMatmulPreferenceSetAttribute)(made, attribute, &value, sizeof value),
        "choosing an algorithm");
  };
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{workspace_.span().bytes});
  // The other ways of adding up a split GEMM round early, which would break the bound.
  set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
      std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  require_cublas(CUBLASLT(cublasLtMatmulAlgoGetHeuristic)(
                     handle_.get(), operation_.get(), input_layout_.get(), input_layout_.get(),
                     output_layout_.get(), output_layout_.get(), made, 1, &best, &found),
                 "choosing an algorithm");
  if (found == 0) require_cublas(CUBLAS_STATUS_NOT_SUPPORTED, "choosing an algorithm");
  algorithm_ = best.algo;
}

void Matmul::enqueue(Span target, const Stream& stream) const {
  const Arithmetic arithmetic = arithmetic_for(gemm_.input);
  require_cublas(CUBLASLT(cublasLtMatmul)(
                     handle_.get(), operation_.get(), arithmetic.one, gemm_.a.data,
                     input_layout_.get(), gemm_.b.data, input_layout_.get(), arithmetic.zero,
                     target.data, output_layout_.get(), target.data, output_layout_.get(),
                     &algorithm_, workspace_.span().data, workspace_.span().bytes, stream.get()),
                 "multiplying");
}

std::int64_t Matmul::library_version() const {
  return static_cast<std::int64_t>(CUBLASLT(cublasLtGetVersion)());
}

}  // namespace gpuvet::compute
