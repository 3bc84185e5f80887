#include "harness/model/check/policy_file.hpp"

#include <fmt/format.h>

#include "harness/base/dates.hpp"
#include "harness/base/embedded.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/model/policy/defaults.hpp"
#include "harness/model/policy/waivers.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet {
namespace {

void require_check(const std::string& glob, const Catalogue& catalogue, const std::string& place) {
  const Strings ids = ids_of(catalogue);
  if (std::ranges::none_of(ids, [&](const auto& id) { return glob_matches(glob, id); })) {
    throw InputError(fmt::format(R"({}: "{}" matches no check; did you mean "{}"?)", place, glob,
                                 nearest(glob, ids)));
  }
}

void require_metric(const Tolerance& rule, const Catalogue& catalogue, const std::string& place) {
  Strings names;
  bool found = false;
  bool has_limit = false;
  for (const Descriptor& check : catalogue) {
    if (!glob_matches(rule.check, check.id)) continue;
    for (const MetricSpec& metric : check.metrics) {
      names.push_back(metric.name);
      if (metric.name != rule.metric.value_or(check.metrics.front().name)) continue;
      found = true;
      has_limit = has_limit || metric.limit;
    }
  }
  if (names.empty()) throw InputError(fmt::format("{}: {} has no measurements", place, rule.check));
  if (!found) {
    const std::string wanted = rule.metric.value_or("");
    throw InputError(fmt::format(R"({}: {} has no metric "{}"; did you mean "{}"?)", place,
                                 rule.check, wanted, nearest(wanted, names)));
  }
  if ((rule.fail_below_percent || rule.warn_below_percent) && !has_limit) {
    throw InputError(fmt::format(
        "{}: that measurement of {} has no physical limit to take a percentage of; use min or max",
        place, rule.check));
  }
}

void require_figure(const NoiseRule& rule, const Catalogue& catalogue, const std::string& place) {
  if (is_imported({.id = rule.check})) return;
  require_check(rule.check, catalogue, place);
  Strings names;
  for (const Descriptor& check : catalogue) {
    if (!glob_matches(rule.check, check.id)) continue;
    for (const MetricSpec& metric : check.metrics) names.push_back(metric.name);
  }
  const std::string wanted = rule.metric.value_or("*");
  if (std::ranges::none_of(names, [&](const auto& name) { return glob_matches(wanted, name); })) {
    throw InputError(fmt::format(R"({}: {} has no metric "{}"; it has {})", place, rule.check,
                                 wanted, names.empty() ? "none" : join(names, ", ")));
  }
}

/// Its bounds would never be applied, and no one would be told.
void require_possible(const GpuClass& when, const std::string& place) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: \"when\" can never match: {}", place, cause));
  };
  if (when.max_rated_watts &&
      *when.max_rated_watts < std::max(1, when.min_rated_watts.value_or(0))) {
    refuse(fmt::format("max_rated_watts is {}",
                       when.min_rated_watts ? "below min_rated_watts" : "zero"));
  }
  if (when.model && trim(*when.model).empty()) refuse("the model is blank");
  for (const std::string& glob : when.compute_capabilities) {
    bool fits = false;
    for (int each = 30; each < 300; ++each)
      fits = fits || glob_matches(glob, capability_text(each));
    if (!fits)
      refuse(fmt::format(R"("{}" is not a compute capability; write "9.0" or "9.*")", glob));
  }
}

void require_bounds(const Tolerance& rule, const std::string& place) {
  if (!rule.fail_below_percent && !rule.warn_below_percent && !rule.min && !rule.max) {
    throw InputError(place + ": needs fail_below_percent, warn_below_percent, min or max");
  }
  for (const auto& percent : {rule.fail_below_percent, rule.warn_below_percent}) {
    // Read as written, 0.9 would switch the floor off.
    if (percent && *percent > 0 && *percent <= 1) {
      throw InputError(
          fmt::format("{}: {} is read as a percentage; if you meant a fraction, write {:g}", place,
                      *percent, *percent * 100));
    }
  }
  if (rule.min && rule.max && *rule.min > *rule.max) throw InputError(place + ": min is above max");
  if (rule.when) require_possible(*rule.when, place);
}

/// The kinds that fit the glob, of which there is at least one.
std::vector<FindingKind> kinds_for(const std::string& glob, const std::string& place) {
  Strings codes;
  std::vector<FindingKind> kinds;
  for (const FindingKind& kind : finding_kinds()) {
    codes.push_back(kind.code);
    if (glob_matches(glob, kind.code)) kinds.push_back(kind);
  }
  if (!kinds.empty()) return kinds;
  throw InputError(fmt::format(R"({}: "{}" is not a finding code; did you mean "{}"?)", place, glob,
                               nearest(glob, codes)));
}

void require_waiver(const Waiver& waiver, const Catalogue& catalogue, const std::string& place) {
  if (!is_imported({.id = waiver.check})) require_check(waiver.check, catalogue, place);
  if (trim(waiver.reason).empty()) throw InputError(place + ": the reason is blank");
  const auto date = parse_date(waiver.until, day_date);
  if (!date || utc_text(date->time, day_date) != waiver.until)
    throw InputError(fmt::format(R"({}: until: "{}" is not a valid date)", place, waiver.until));
  if (!waiver.code.empty() &&
      std::ranges::all_of(kinds_for(waiver.code, place), &FindingKind::wrong_data))
    throw InputError(
        fmt::format("{}: {} reports wrong data, which cannot be waived", place, waiver.code));
}

void require_severity(const std::string& code, Severity severity, const std::string& place) {
  const FindingKind kind = kinds_for(code, place).front();
  if (kind.code != code)
    throw InputError(fmt::format(R"({}: "{}" is a glob; name each code)", place, code));
  if (kind.wrong_data && severity != Severity::fail)
    throw InputError(
        fmt::format("{}: {} reports wrong data, whose severity cannot be lowered", place, code));
  if (!is_judgement(kind.effect))
    throw InputError(
        fmt::format("{}: {} means that something was not tested, so its severity cannot be changed",
                    place, code));
}

}  // namespace

Policy parse_policy(std::string_view text, const std::string& source, const Catalogue& catalogue) {
  const JsonDocument document(text, source);
  if (document.has("verdict")) {
    throw InputError(source +
                     ": is a result, not a policy; `gpuvet policy --from` makes a policy from it");
  }
  require_format(document, FileKind::policy);
  auto policy = decoded<Policy>(document);
  if (policy.driver && policy.driver->min && policy.driver->max &&
      compare_versions(*policy.driver->min, *policy.driver->max) > 0) {
    throw InputError(source + ": driver: min is above max");
  }
  for (const std::string& glob : policy.required_checks) {
    require_check(glob, catalogue, source + ": required_checks");
  }
  for (std::size_t i = 0; i < policy.tolerances.size(); ++i) {
    const std::string place = fmt::format("{}: tolerances[{}]", source, i);
    require_check(policy.tolerances[i].check, catalogue, place);
    require_metric(policy.tolerances[i], catalogue, place);
    require_bounds(policy.tolerances[i], place);
  }
  for (std::size_t i = 0; i < policy.noise.size(); ++i) {
    require_figure(policy.noise[i], catalogue, fmt::format("{}: noise[{}]", source, i));
  }
  for (std::size_t i = 0; i < policy.waivers.size(); ++i)
    require_waiver(policy.waivers[i], catalogue, fmt::format("{}: waivers[{}]", source, i));
  for (const auto& [code, severity] : policy.severities)
    require_severity(code, severity, source + ": severities");
  return policy;
}

Policy load_policy(const std::string& path, const Catalogue& catalogue) {
  return with_defaults(path.empty() ? Policy{} : parse_policy(read_file(path), path, catalogue));
}

}  // namespace gpuvet
