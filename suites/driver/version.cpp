#include <fmt/format.h>

#include <map>

#include "suites/catalogue.hpp"

namespace gpuvet::driver {
namespace {

/// A program runs on any driver of its toolkit's major version (CUDA release notes).
std::string least_driver(const std::string& toolkit_major) {
  const std::map<std::string, std::string> first_drivers{{"12", "525.60.13"}, {"13", "580.65.06"}};
  const auto found = first_drivers.find(toolkit_major);
  return "a driver for CUDA " + toolkit_major + ".0" +
         (found == first_drivers.end() ? "" : " (" + found->second + " or later)");
}

bool is_within(const std::string& version, const DriverRange& range) {
  if (version.empty()) return !range.min && !range.max;
  return compare_versions(version, range.min.value_or(version)) >= 0 &&
         compare_versions(version, range.max.value_or(version)) <= 0;
}

std::string found_text(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  return fmt::format("{}, for CUDA {}",
                     node.driver_version.empty() ? "an unknown version" : node.driver_version,
                     node.driver_cuda_version);
}

Findings assess(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  Findings findings;
  const std::string major = split(evidence.result.tool.cuda_toolkit, '.').front();
  if (compare_versions(node.driver_cuda_version, major) < 0) {
    findings.push_back(finding(
        "driver.too_old",
        fmt::format("This build needs {}; found {}.", least_driver(major), found_text(evidence))));
  }
  if (const auto& range = evidence.policy.driver;
      range && !is_within(node.driver_version, *range)) {
    findings.push_back(finding(
        "driver.out_of_range",
        fmt::format("The policy expects a driver from {} to {}; found {}.",
                    range->min.value_or("any"), range->max.value_or("any"), found_text(evidence))));
  }
  return findings;
}

}  // namespace

Descriptor version() {
  return {.purpose = "The driver is new enough for this build, and is one that the site expects.",
          .method = "Compares the driver's version with the toolkit's and the policy's range.",
          .level = Level::quick,
          .kind = Kind::node_gate,
          .assess = assess,
          .note = found_text};
}

}  // namespace gpuvet::driver
