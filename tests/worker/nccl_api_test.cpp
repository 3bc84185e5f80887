#include "suites/interconnect/nccl_api.hpp"

#include <gtest/gtest.h>

#if __has_include(<nccl.h>)
#include <nccl.h>
#endif

namespace gpuvet::nccl {
namespace {

TEST(NcclApi, AgreesWithTheVendorsHeader) {
#if __has_include(<nccl.h>)
  EXPECT_EQ(uint32_type, ncclUint32);
  EXPECT_EQ(sum_operation, ncclSum);
  EXPECT_EQ(sizeof(Communicator), sizeof(ncclComm_t));
  EXPECT_EQ(sizeof(int), sizeof(ncclResult_t));
  EXPECT_TRUE(
      (std::is_same_v<decltype(ncclCommInitAll), ncclResult_t(ncclComm_t*, int, const int*)>));
  EXPECT_TRUE((std::is_same_v<decltype(ncclAllReduce),
                              ncclResult_t(const void*, void*, std::size_t, ncclDataType_t,
                                           ncclRedOp_t, ncclComm_t, cudaStream_t)>));
#else
  GTEST_SKIP() << "nccl.h is not installed.";
#endif
}

}  // namespace
}  // namespace gpuvet::nccl
