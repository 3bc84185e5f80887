#include "suites/profiling/cupti_api.hpp"

#include <gtest/gtest.h>

#if __has_include(<cupti_profiler_target.h>)
#include <cupti_profiler_target.h>

TEST(CuptiApi, MatchesNvidiasHeader) {
  using namespace gpuvet::profiling::cupti;
  using Theirs = CUpti_Profiler_GetCounterAvailability_Params;
  EXPECT_EQ(sizeof(Header), sizeof(CUpti_Profiler_Initialize_Params));
  EXPECT_EQ(offsetof(Availability, bytes), offsetof(Theirs, counterAvailabilityImageSize));
  EXPECT_EQ(offsetof(Availability, image), offsetof(Theirs, pCounterAvailabilityImage));
}
#else
TEST(CuptiApi, MatchesNvidiasHeader) {
  GTEST_SKIP() << "The toolkit has no CUPTI headers.";
}
#endif
