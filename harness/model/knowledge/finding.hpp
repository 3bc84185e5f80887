#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/json/value.hpp"
#include "harness/base/text.hpp"
#include "harness/model/facts/stop.hpp"

namespace gpuvet {

/// What a finding does to its check, mildest first. `skip` and `error` make a run incomplete.
enum class Effect : std::uint8_t { info, not_applicable, warn, skip, error, fail };
constexpr auto names(Effect /*unused*/) {
  return std::array{"info", "not_applicable", "warn", "skip", "error", "fail"};
}

enum class Severity : std::uint8_t { info, warn, fail };
constexpr auto names(Severity /*unused*/) {
  return std::array{"info", "warn", "fail"};
}

struct Finding {
  std::string code;
  Severity severity = Severity::info;
  std::optional<Effect> effect;
  std::string summary;
  Strings evidence;
  std::string fix;
  /// The fix in one word, where it has one: reboot, reset, repair_packages, change_setting,
  /// replace, or inspect for what needs hands on the hardware.
  std::string action;
  /// Set when another check holds the root cause: that check's id.
  std::string caused_by;
  UnknownKeys unknown;
};
using Findings = std::vector<Finding>;

/// An entry of a suite's findings.json, or of a file in results-schema/findings/.
struct FindingKind {
  std::string code;
  Effect effect = Effect::info;
  std::string meaning;
  std::string fix;
  std::string action;
  UnknownKeys unknown;
};

const std::vector<FindingKind>& finding_kinds();
/// Null for a code that this version does not have.
const FindingKind* find_finding_kind(const std::string& code);

/// A finding with its code's effect and fix. An unknown code is a bug, and throws.
Finding finding(const std::string& code, std::string summary, Strings evidence = {});

/// A stop always counts as something not measured, even under a code that this version lacks.
Finding finding_from(const Stop& stop);

/// Sets the severity too.
Finding with_effect(Finding finding, Effect effect);
Effect effect_of(const Finding& finding);
Effect worst_effect(const Findings& findings);

}  // namespace gpuvet
