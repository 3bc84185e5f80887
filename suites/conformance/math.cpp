#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::conformance {
namespace {

std::string math_note(const Evidence& evidence) {
  const Record& record = evidence.record;
  // Tools that rewrite JSON turn 100.0 into 100.
  const double percent = detail_of<double>(record, "covered_percent") +
                         static_cast<double>(detail_of<std::int64_t>(record, "covered_percent"));
  const auto worst = detail_of<std::string>(record, "worst");
  return fmt::format("{} functions, {}{}", detail_of<std::int64_t>(record, "functions"),
                     percent >= 100 ? "every float" : fmt::format("{:.2g}% of the floats", percent),
                     worst.empty() ? "" : "; worst " + worst);
}

Finding blame_math(const Evidence& /*evidence*/, Finding wrong) {
  return finding("conformance.inexact",
                 "Math functions exceed the error bounds that CUDA documents.",
                 std::move(wrong.evidence));
}

/// Where the built functions give the same wrong results, the compiler is not the cause.
Finding blame_compiled_math(const Evidence& evidence, Finding wrong) {
  const auto others = detail_of<std::string>(evidence.record, "differ_from_built");
  if (others.empty()) return blame_math(evidence, std::move(wrong));
  wrong.evidence.push_back("results differ from the precompiled code in: " +
                           some_of(split(others, ','), 8, ","));
  return finding("conformance.miscompiled",
                 "Math functions exceed their error bounds when the driver compiles them from PTX.",
                 std::move(wrong.evidence));
}

}  // namespace

Descriptor math() {
  return {
      .purpose = "CUDA's math functions and conversions stay within their documented error bounds.",
      .method =
          "Tests every input of each function of one float, half, BF16 or FP8 against a reference "
          "in double. Functions of doubles or of two floats get edge cases and fixed random "
          "inputs. A GPU that would need more than 8 s tests a sample chosen by the seed.",
      .deadline_seconds = 60,
      .injects = {"wrong-math"},
      .explain_wrong = blame_math,
      .note = math_note};
}

Descriptor math_jit() {
  Descriptor check = math();
  check.purpose =
      "The math functions stay within their error bounds when the driver compiles them.";
  check.method =
      "As conformance.math, compiled from PTX. A function whose results have the same digest as "
      "the precompiled one has the same errors; any other is checked in full. The check is skipped "
      "if the PTX is newer than the driver.";
  check.injects = {"miscompile"};
  check.explain_wrong = blame_compiled_math;
  return check;
}

}  // namespace gpuvet::conformance
