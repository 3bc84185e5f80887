#include "suites/catalogue.hpp"
#include "suites/profiling/rules.hpp"

#ifdef GPUVET_WORKER
#include <cuda_runtime_api.h>

#include "harness/worker/context.hpp"
#include "suites/profiling/cupti_api.hpp"
#include "suites/toolkit_library.hpp"
#endif

namespace gpuvet::profiling {
namespace {

#ifdef GPUVET_WORKER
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
#endif

Finding refusal(const Evidence& evidence, std::int64_t code) {
  const Profiling& facts = evidence.result.node.system.profiling;
  Strings lines{fmt::format("CUPTI returned {}", code)};
  const auto is_among = [&](std::initializer_list<int> codes) {
    return std::ranges::count(codes, code) > 0;
  };
  if (is_among({35, 40})) return restricted(lines);
  const auto users = facts.users.value_or(std::vector<CounterUser>{});
  // Some drivers call a reservation that fails a hardware error, or an unknown one.
  if (is_among({26, 36, 39}) || (is_among({9, 999}) && !users.empty())) {
    std::ranges::copy(holder_lines(users), std::back_inserter(lines));
    if (users.empty())
      lines.emplace_back("no known holder is visible from here; look for DCGM on the host");
    return finding("profiling.counters_held", "Another program holds the GPU's counters.", lines);
  }
  return finding("profiling.unavailable", "CUPTI cannot take this GPU's counters.", lines);
}

Findings assess_counters(const Evidence& evidence) {
  if (!evidence.record.details.contains("cupti_result"))
    return {finding("figure.missing", "CUPTI's answer was not recorded.")};
  const auto code = detail_of<std::int64_t>(evidence.record, "cupti_result");
  return code == 0 ? Findings{} : Findings{obstacle(evidence, refusal(evidence, code))};
}

}  // namespace

Descriptor counters() {
  return {
      .purpose = "A profiler can take the GPU's performance counters.",
      .method = "Has CUPTI reserve them, as ncu does at its start. The worker is then replaced.",
      .spoils_worker = true,
      .requirements = {.compute_capability = 70},
      .assess = assess_counters,
      .measure = GPUVET_MEASURE(measure_counters)};
}

}  // namespace gpuvet::profiling
