#include <cuda_runtime_api.h>

#include "suites/measurements.hpp"
#include "suites/profiling/cupti_api.hpp"
#include "suites/toolkit_library.hpp"

namespace gpuvet::profiling {

void measure_counters(Context& context) {
  const std::string name = fmt::format("libcupti.so.{}", CUDART_VERSION / 1000);
  const SharedLibrary cupti = toolkit_library(name);
  auto* start = cupti.symbol<int(cupti::Header*)>("cuptiProfilerInitialize");
  auto* take = cupti.symbol<int(cupti::Availability*)>("cuptiProfilerGetCounterAvailability");
  if (start == nullptr || take == nullptr) {
    throw Stopped({.code = "profiling.no_cupti",
                   .summary = name + " is not installed.",
                   .evidence = {cupti.facts().error}});
  }
  cupti::Header header{.size = sizeof header};
  cupti::Availability asked{.header = {.size = sizeof asked}};
  int code = start(&header);
  // The first call gives the size, and the second reserves the counters to see which there are.
  if (code == 0) code = take(&asked);
  std::vector<std::uint8_t> image(asked.bytes);
  asked.image = image.data();
  if (code == 0) code = take(&asked);
  context.detail("cupti_result", std::int64_t{code});
  context.detail("library", cupti.facts().real_path);
}

}  // namespace gpuvet::profiling
