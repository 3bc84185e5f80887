#include <fmt/format.h>

#include <cmath>

#include "suites/catalogue.hpp"
#include "suites/compute/peaks.hpp"

/// Every SM on its own, one check for each kind of unit.
namespace gpuvet::compute {
namespace {

/// SMs count cycles alike, but each cluster of them has a clock of its own.
constexpr double least_share_of_median = 0.9;

std::optional<Finding> slow_sms(const Evidence& evidence) {
  const Metric* rate = find_metric(evidence.record, "rate");
  std::vector<std::size_t> slow;
  Strings lines;
  for (std::size_t sm = 0; rate != nullptr && sm < rate->samples.size(); ++sm) {
    const double share = rate->samples[sm] / rate->value;
    if (share == 0 || share >= least_share_of_median) continue;
    slow.push_back(sm);
    lines.push_back(
        fmt::format("{}: SM {} runs at {:.1f}% of the median SM's rate; {:.0f}% is expected",
                    evidence.record.id, sm, 100 * share, 100 * least_share_of_median));
  }
  if (slow.empty()) return std::nullopt;
  lines.resize(std::min<std::size_t>(lines.size(), 8));
  return finding("sm.slow",
                 fmt::format("SM {} {} slower than the other SMs.", fmt::join(slow, ", "),
                             slow.size() == 1 ? "is" : "are"),
                 lines);
}

/// Under a cap CUDA shows fewer SMs, and every limit shrinks with them.
std::optional<Finding> unreached_sms(const Evidence& evidence) {
  const Gpu& gpu = evidence.gpu;
  const double reached = metric_value(evidence.record, "reached");
  const std::string cap =
      variable("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", evidence.result.node.environment);
  if (!evidence.conditions.mps_client) {
    if (reached >= gpu.sm_count) return std::nullopt;
    return finding("sm.unreached",
                   fmt::format("Only {:.0f} of the {} SMs ran any work.", reached, gpu.sm_count));
  }
  const int all = std::max(gpu.sm_count, sm_count_by_cores(gpu));
  const bool asks_for_cap = parse_integer(split(cap, '.').front()).value_or(100) < 100;
  if (reached >= all && !asks_for_cap) return std::nullopt;
  Strings lines{fmt::format("{:.0f} SMs ran work{}", reached,
                            reached < all ? fmt::format(", of {}", all) : "")};
  if (!cap.empty()) lines.push_back("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=" + cap);
  return finding("sm.capped", "An MPS limit keeps some SMs from being tested.", lines);
}

Findings assess_sms(const Evidence& evidence) {
  Findings findings;
  if (auto found = unreached_sms(evidence)) findings.push_back(std::move(*found));
  if (auto found = slow_sms(evidence)) findings.push_back(std::move(*found));
  return findings;
}

Finding name_wrong_sms(const Evidence& evidence, Finding wrong) {
  const auto sms = detail_of<std::string>(evidence.record, "wrong_sms");
  // Where all are wrong, no one of them is the cause.
  if (sms.empty() || std::ssize(split(sms, ',')) > std::max(1, evidence.gpu.sm_count / 2))
    return wrong;
  wrong.evidence.insert(wrong.evidence.begin(), wrong.summary);
  return finding("sm.wrong",
                 fmt::format("SM {} {} wrong results.", sms, contains(sms, ",") ? "give" : "gives"),
                 wrong.evidence);
}

struct UnitCheck {
  const char* name;
  const char* work;
  const char* counts;
};

Descriptor of_unit(const UnitCheck& unit) {
  return {
      .purpose = fmt::format("Every SM's {} correct, and as fast as on the other SMs.", unit.name),
      .method = fmt::format("Runs one block on each SM, and records which SM it was. {} An SM "
                            "below {:.0f}% of the median rate counts as slow.",
                            unit.work, 100 * least_share_of_median),
      .injects = {"slow-sm", "wrong-sm"},
      .metrics = {{.name = "slowest",
                   .unit = "%",
                   .counts = "the slowest SM's rate, as a percentage of the median SM's",
                   .assessed = true},
                  {.name = "rate",
                   .unit = "G/s",
                   .counts = fmt::format(
                       "{} of the median SM; there is one sample per SM, in the order of SM ids",
                       unit.counts)},
                  {.name = "per_clock",
                   .unit = "a cycle",
                   .counts = "the same, per clock cycle of the SM"},
                  {.name = "reached",
                   .unit = "SMs",
                   .counts = "the number of SMs that ran the test",
                   .assessed = true}},
      .assess = assess_sms,
      .explain_wrong = name_wrong_sms,
      .note = [](const Evidence& seen) {
        return fmt::format("of the median, in the slowest of {:.0f} SMs",
                           metric_value(seen.record, "reached"));
      }};
}

Descriptor of_instructions(const char* name, const char* instructions) {
  return {
      .purpose = fmt::format("All SMs give the same results for {}.", name),
      .method = fmt::format(
          "One block on each SM runs {}, a million times each. The operands come from the run's "
          "seed and cover the whole range. An SM whose digest differs from the majority's fails.",
          instructions),
      .injects = {"wrong-sm"},
      .metrics = {{.name = "reached",
                   .unit = "SMs",
                   .counts = "the number of SMs that ran the test",
                   .assessed = true}},
      .assess = assess_sms,
      .explain_wrong = name_wrong_sms};
}

}  // namespace

Descriptor sm_integer() {
  return of_unit({.name = "integer units are",
                  .work = "Each thread runs chains of multiplies, shifts and XORs, whose results "
                          "must equal the host's.",
                  .counts = "steps of a chain"});
}

Descriptor sm_fp32() {
  return of_unit({.name = "FP32 units are",
                  .work = "Each thread runs chains of multiply-adds that amplify any error, and "
                          "the results must equal the host's bit for bit.",
                  .counts = "multiply-adds"});
}

Descriptor sm_fp64() {
  return of_unit({.name = "FP64 units are",
                  .work = "Each thread runs chains of multiply-adds that amplify any error, and "
                          "the results must equal the host's bit for bit.",
                  .counts = "multiply-adds"});
}

Descriptor sm_special() {
  return of_unit(
      {.name = "special-function units are",
       .work = "Each thread sums sines, powers, logarithms, reciprocals and reciprocal square "
               "roots. The sums must be close to the host's, and equal the other SMs' bit for bit.",
       .counts = "functions"});
}

Descriptor sm_tensor() {
  Descriptor check = of_unit({.name = "tensor cores are",
                              .work = "Each warp multiplies FP16 matrices of whole numbers, so the "
                                      "results are exact and must equal the host's.",
                              .counts = "multiply-adds"});
  check.requirements.compute_capability = 70;
  return check;
}

Descriptor sm_shared() {
  return of_unit({.name = "shared memory is",
                  .work = "It fills a block's maximum shared memory with a pattern and its "
                          "inverse, and other threads read them back.",
                  .counts = "bytes written and read"});
}

Descriptor sm_arithmetic() {
  return of_instructions(
      "arithmetic",
      "integer, bit, FP32, FP64 and packed half instructions, special functions and conversions");
}

Descriptor sm_data_movement() {
  return of_instructions("data movement",
                         "loads, stores, shuffles, votes, atomics, ldmatrix, stmatrix, and "
                         "asynchronous, bulk and tensor copies");
}

Descriptor sm_mma() {
  Descriptor check = of_instructions("mma.sync",
                                     "that instruction in FP64, TF32, FP16, BF16, FP8, INT8, INT4 "
                                     "and single bits, where the GPU has them");
  check.requirements.compute_capability = 70;
  return check;
}

Descriptor sm_wgmma() {
  Descriptor check = of_instructions("wgmma",
                                     "that instruction in TF32, FP16, BF16, FP8 and INT8, with "
                                     "matrix A in registers and in shared memory");
  check.requirements.inapplicable = [](const Gpu& gpu) {
    return capability(gpu) == 90 ? "" : "Only Hopper has wgmma.";
  };
  return check;
}

}  // namespace gpuvet::compute
