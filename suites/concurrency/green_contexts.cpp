#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/concurrency/rules.hpp"

namespace gpuvet::concurrency {
namespace {

Findings assess_green_contexts(const Evidence& evidence) {
  if (detail_of<bool>(evidence.record, "confined")) return expect_at_once(evidence, 2);
  Finding strayed =
      finding("concurrency.partition_broken", "Kernels ran on SMs outside their green contexts.");
  // CUDA documents that under an MPS cap they may get more SMs than they asked for.
  return {evidence.conditions.mps_client ? with_effect(std::move(strayed), Effect::warn) : strayed};
}

}  // namespace

Descriptor green_contexts() {
  return {.purpose = "Green contexts keep kernels on their own SMs.",
          .method =
              "Two green contexts get a quarter of the SMs each, and their kernels record which "
              "SMs they ran on. It applies from CUDA 12.5.",
          .metrics = {kernels_at_once("of 2")},
          .assess = assess_green_contexts,
          .note = [](const Evidence& seen) {
            return fmt::format("on {} SMs each", detail_of<std::int64_t>(seen.record, "sms_each"));
          }};
}

}  // namespace gpuvet::concurrency
