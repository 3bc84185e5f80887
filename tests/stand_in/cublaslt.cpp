#include <cublasLt.h>

#include <array>
#include <cstring>
#include <map>

#include "tests/stand_in/exact_product.hpp"
#include "tests/stand_in/machine.hpp"
#include "tests/stand_in/settings.hpp"

/// cuBLASLt, as a library that the stand-in worker loads. Descriptors use their opaque storage.

using gpuvet::kernels::NumberFormat;

struct cublasLtContext {
  /// The operands never change, so the product is computed once.
  std::vector<unsigned char> product;
  int calls = 0;
};

namespace {

NumberFormat format_of(const cublasLtMatrixLayoutOpaque_t* layout) {
  const std::map<std::uint64_t, NumberFormat> formats{
      {CUDA_R_64F, NumberFormat::fp64},    {CUDA_R_32F, NumberFormat::fp32},
      {CUDA_R_16F, NumberFormat::fp16},    {CUDA_R_16BF, NumberFormat::bf16},
      {CUDA_R_8F_E4M3, NumberFormat::fp8}, {CUDA_R_8I, NumberFormat::int8},
      {CUDA_R_32I, NumberFormat::int32}};
  return formats.at(layout->data[0]);
}

std::vector<unsigned char> multiply(const gpuvet::kernels::Product& product) {
  std::vector<double> exact = stand_in::exact_product(product);
  // The same wrong answer each time, which only an independent product can show.
  if (stand_in::setting("corrupt") == "every_product") exact[3 + (7 * product.order)] += 2;
  std::vector<unsigned char> bytes(exact.size() * size_of(product.output));
  for (std::size_t i = 0; i < exact.size(); ++i) {
    store_number(product.output, bytes.data(), i, exact[i]);
  }
  return bytes;
}

template <class Opaque>
cublasStatus_t create(Opaque** target, Opaque value = {}) {
  *target = new Opaque(std::move(value));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(const auto* target) {
  delete target;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

std::size_t cublasLtGetVersion() {
  return 130000;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* lightHandle) {
  return create(lightHandle);
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
  return destroy(lightHandle);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* matmulDesc,
                                        cublasComputeType_t computeType,
                                        cudaDataType_t /*scaleType*/) {
  return create(matmulDesc, {{static_cast<std::uint64_t>(computeType)}});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
  return destroy(matmulDesc);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t /*matmulDesc*/,
                                              cublasLtMatmulDescAttributes_t /*attr*/,
                                              const void* /*buf*/, std::size_t /*sizeInBytes*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* matLayout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t /*cols*/,
                                          std::int64_t /*ld*/) {
  return create(matLayout, {{static_cast<std::uint64_t>(type), rows}});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
  return destroy(matLayout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* pref) {
  return create(pref);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref) {
  return destroy(pref);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t /*pref*/,
                                                    cublasLtMatmulPreferenceAttributes_t /*attr*/,
                                                    const void* /*buf*/,
                                                    std::size_t /*sizeInBytes*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*lightHandle*/, cublasLtMatmulDesc_t /*operationDesc*/,
    cublasLtMatrixLayout_t /*Adesc*/, cublasLtMatrixLayout_t /*Bdesc*/,
    cublasLtMatrixLayout_t /*Cdesc*/, cublasLtMatrixLayout_t /*Ddesc*/,
    cublasLtMatmulPreference_t /*preference*/, int /*requestedAlgoCount*/,
    cublasLtMatmulHeuristicResult_t* /*heuristicResultsArray*/, int* returnAlgoCount) {
  *returnAlgoCount = stand_in::number("algorithms", 1);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void* /*alpha*/, const void* A, cublasLtMatrixLayout_t Adesc,
                              const void* B, cublasLtMatrixLayout_t /*Bdesc*/, const void* /*beta*/,
                              const void* /*C*/, cublasLtMatrixLayout_t /*Cdesc*/, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* /*algo*/,
                              void* /*workspace*/, std::size_t /*workspaceSizeInBytes*/,
                              cudaStream_t stream) {
  const bool tf32 = computeDesc->data[0] == CUBLAS_COMPUTE_32F_FAST_TF32;
  const gpuvet::kernels::Product product{.order = static_cast<unsigned>(Ddesc->data[1]),
                                         .depth = static_cast<unsigned>(Adesc->data[1]),
                                         .input = tf32 ? NumberFormat::tf32 : format_of(Adesc),
                                         .output = format_of(Ddesc),
                                         .a = {.data = const_cast<void*>(A)},
                                         .b = {.data = const_cast<void*>(B)}};
  std::vector<unsigned char>& bytes = lightHandle->product;
  if (bytes.empty()) bytes = multiply(product);
  const bool is_odd_one = ++lightHandle->calls == 5;
  if (!is_odd_one || stand_in::setting("lose") != "one_product") {
    std::memcpy(D, bytes.data(), bytes.size());
  }
  constexpr std::array per_clock{256, 256, 2048, 4096, 4096, 8192, 8192};
  const double rate = 0.85e6 * stand_in::number("sms", 1) * stand_in::clock_mhz() *
                      per_clock.at(static_cast<std::size_t>(product.input));
  stand_in::perform(is_odd_one ? "one_product" : "product", stream,
                    2.0 * product.order * product.order * product.depth / rate,
                    {.data = D, .bytes = bytes.size()});
  return CUBLAS_STATUS_SUCCESS;
}
