#pragma once

#include "harness/model/check/descriptor.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::health {

using driver::not_applicable;

/// A GPU's readings before a run and after it. `doctor` and reports have only the first.
class Readings {
 public:
  explicit Readings(const Gpu& gpu)
      : before_(gpu.health.value_or(Health{})), after_(gpu.health_after.value_or(Health{})) {}

  [[nodiscard]] bool has(Reading which) const { return before_[which] || after_[which]; }
  /// These three give zero for a reading that is absent.
  [[nodiscard]] std::int64_t most(Reading which) const {
    return std::max(first(which), last(which));
  }
  [[nodiscard]] std::int64_t least(Reading which) const {
    return std::min(first(which), last(which));
  }
  [[nodiscard]] std::int64_t growth(Reading which) const { return last(which) - first(which); }

 private:
  [[nodiscard]] std::int64_t first(Reading which) const {
    return before_[which].value_or(after_[which].value_or(0));
  }
  [[nodiscard]] std::int64_t last(Reading which) const {
    return after_[which].value_or(first(which));
  }

  Health before_;
  Health after_;
};

using Rule = std::function<Findings(const Evidence&, const Readings&)>;

/// Completes a check that judges these readings of each GPU. It does not apply to a GPU that has
/// none of them, and does not pass on one that would not give them.
Descriptor of_readings(Descriptor check, const std::vector<Reading>& readings, const Rule& rule);

/// Adds what stands in the way of a pass: readings that failed, or a run with no closing ones.
void add_unreadable(Findings& findings, const Evidence& evidence,
                    const std::vector<Reading>& readings);

inline HealthLimits limits_of(const Evidence& evidence) {
  return evidence.policy.health.value_or(HealthLimits{});
}

/// Nothing if the site has no such limit, or the GPU is within it. `what` follows the number.
Findings over_limit(const Evidence& evidence, std::int64_t value, std::optional<std::int64_t> limit,
                    const char* what);

/// For a place in recovery_actions other than the first.
Finding asked_recovery(std::int64_t action, Strings evidence);

/// As "GPU-5145a0d7-... at 0000:3b:00.0, serial 1653724059551".
std::string identity(const Gpu& gpu);

/// Points to an earlier check of the node that has found the same.
Finding after_root_cause(Finding finding, const Result& result);

}  // namespace gpuvet::health
