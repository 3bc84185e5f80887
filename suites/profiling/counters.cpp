#include "suites/catalogue.hpp"
#include "suites/profiling/rules.hpp"

namespace gpuvet::profiling {
namespace {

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
      lines.emplace_back(
          "no known user of the counters is visible from here; look for DCGM on the host");
    return finding("profiling.counters_held",
                   "Another program is using the GPU's performance counters.", lines);
  }
  return finding("profiling.unavailable", "CUPTI cannot reserve this GPU's performance counters.",
                 lines);
}

Findings assess_counters(const Evidence& evidence) {
  if (!evidence.record.details.contains("cupti_result"))
    return {finding("figure.missing", "CUPTI's answer was not recorded.")};
  const auto code = detail_of<std::int64_t>(evidence.record, "cupti_result");
  return code == 0 ? Findings{} : Findings{obstacle(evidence, refusal(evidence, code))};
}

}  // namespace

Descriptor counters() {
  return {.purpose = "A profiler can reserve the GPU's performance counters.",
          .method =
              "Reserves them through CUPTI, as ncu does when it starts. The worker process is then "
              "restarted.",
          .spoils_worker = true,
          .requirements = {.compute_capability = 70},
          .assess = assess_counters};
}

}  // namespace gpuvet::profiling
