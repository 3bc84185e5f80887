#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::conformance {
namespace {

/// The GPUs of one run have one stack.
Findings assess_digests(const Evidence& evidence) {
  if (evidence.record.digests.empty())
    return {finding("figure.missing", evidence.record.id + " ended without a digest.")};
  std::vector<const BitDigests*> alike{&evidence.record.digests};
  for (const Record& record : evidence.result.checks) {
    const Gpu* gpu = gpu_of(evidence.result, record);
    if (record.id == evidence.record.id && record.gpus != evidence.record.gpus && !record.stop &&
        gpu != nullptr && gpu->name == evidence.gpu.name &&
        gpu->sm_count == evidence.gpu.sm_count && record.parameters == evidence.record.parameters)
      alike.push_back(&record.digests);
  }
  Strings lines = outvoted_bits(alike).front();
  if (lines.empty()) return {};
  lines.resize(std::min(lines.size(), most_bit_lines));
  return {finding(
      "bits.outvoted",
      fmt::format(
          "GPU {} gives results that are not bit-identical to those of the other GPUs in its node.",
          evidence.gpu.index),
      lines)};
}

Descriptor of_digests(Descriptor check) {
  check.deadline_seconds = 60;
  check.injects = {"changed-bits"};
  check.assess = assess_digests;
  check.note = [](const Evidence& seen) {
    return count_text(seen.record.digests.size(), "digest");
  };
  return check;
}

}  // namespace

Descriptor numerics_gemm() {
  return of_digests({.purpose = "Records the exact GEMM results in each precision, for comparison "
                                "between GPUs and drivers.",
                     .method = "Multiplies fixed 2048 x 2048 matrices three times. The results "
                               "must agree bit for bit and be within the precision's error bound. "
                               "Stores a digest, the algorithm and 16 elements."});
}

Descriptor numerics_math() {
  return of_digests({.purpose = "Records the exact results of the math functions, for comparison "
                                "between GPUs and drivers.",
                     .method = "Computes each function twice on up to 2^20 fixed inputs, and again "
                               "as the driver compiles it from PTX. For each function that need "
                               "not round correctly, stores a digest and its errors."});
}

}  // namespace gpuvet::conformance
