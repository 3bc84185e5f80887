#include "tests/stand_in/lt_gemm.hpp"

#include <gmock/gmock.h>

#include <functional>

/// The stand-in's cuBLASLt must object where the real one would, or the GEMM checks' tests would
/// pass with a wrong layout or type.
namespace stand_in {
namespace {

LtGemm two_by_two(cudaDataType_t input = CUDA_R_32F) {
  const LtLayout result{.rows = 2, .columns = 2, .stride = 2};
  LtLayout operand = result;
  operand.type = input;
  return {.operation = {.transform_a = CUBLAS_OP_T},
          .a = operand,
          .b = operand,
          .c = result,
          .d = result};
}

TEST(StandInCublasLt, FollowsTransposesAndStrides) {
  const std::array<float, 5> a{1, 2, 3, 4, 5};
  const std::array<float, 4> b{1, 0, 10, 1};
  LtGemm gemm = two_by_two();
  EXPECT_THAT(gemm.multiplied(a.data(), b.data()), testing::ElementsAre(1, 3, 12, 34));
  gemm.operation.transform_a = CUBLAS_OP_N;
  EXPECT_THAT(gemm.multiplied(a.data(), b.data()), testing::ElementsAre(1, 2, 13, 24));
  gemm.operation.transform_b = CUBLAS_OP_T;
  EXPECT_THAT(gemm.multiplied(a.data(), b.data()), testing::ElementsAre(31, 42, 3, 4));
  gemm.a.stride = 3;
  EXPECT_THAT(gemm.multiplied(a.data(), b.data()), testing::ElementsAre(41, 52, 4, 5));
}

TEST(StandInCublasLt, RefusesWrongShapesAndTypes) {
  const auto status = [](const std::function<void(LtGemm&)>& change) {
    LtGemm gemm = two_by_two(CUDA_R_8F_E4M3);
    change(gemm);
    return gemm.status();
  };
  EXPECT_EQ(status([](LtGemm&) {}), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.b.columns = 3; }), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.a.stride = 1; }), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.b.type = CUDA_R_16F; }), CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.operation.scale = CUDA_R_64F; }),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.operation.compute = CUBLAS_COMPUTE_32I; }),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(status([](LtGemm& gemm) { gemm.operation.transform_a = CUBLAS_OP_N; }),
            CUBLAS_STATUS_NOT_SUPPORTED);
}

}  // namespace
}  // namespace stand_in
