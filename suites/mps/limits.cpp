#include "suites/mps/limits.hpp"

#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::mps {
namespace {

Findings assess_limits(const Evidence& evidence) {
  const Record& record = evidence.record;
  Strings broken;
  // The cap is rounded to whole pairs of SMs.
  const double rounding = std::min(25.0, 200.0 / evidence.gpu.sm_count);
  if (const double share = metric_value(record, "threads"); share > cap_percent + rounding) {
    broken.push_back(
        fmt::format("a client capped at {}% used {:.0f}% of the GPU", cap_percent, share));
  }
  if (!detail_of<bool>(record, "refused_beyond_limit"))
    broken.emplace_back("a client could allocate twice its memory limit");
  if (!detail_of<bool>(record, "allocated_within_limit"))
    broken.emplace_back("a client could not allocate an eighth of its memory limit");
  if (broken.empty()) return {};
  return {
      finding("mps.limit_ignored", "MPS does not enforce a client's limits.", std::move(broken))};
}

}  // namespace

Descriptor limits() {
  return {
      .purpose = "MPS enforces the active-thread percentage and the memory limit.",
      .method =
          "A client capped at 25% and 2 GiB, and one without caps, each count the blocks that "
          "are resident at once, and allocate within and beyond the limit.",
      .execution = {.worker_context = false, .starts_processes = true},
      .requirements = {.driver_cuda_version = "11.5", .compute_capability = 70},
      .metrics = {{.name = "threads",
                   .unit = "%",
                   .better = Better::none,
                   .counts =
                       "the capped client's resident blocks, as a share of the uncapped client's",
                   .assessed = true}},
      .assess = assess_limits,
      .note = [](const Evidence&) { return "of the GPU, under a cap of 25%"; }};
}

}  // namespace gpuvet::mps
