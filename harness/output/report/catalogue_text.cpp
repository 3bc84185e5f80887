#include "harness/output/report/catalogue_text.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/base/enum_names.hpp"
#include "harness/output/report/columns.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

std::string needs_text(const Descriptor& check) {
  if (is_gate(check)) return "nothing; it is part of every run";
  const Requirements& needs = check.requirements;
  if (is_passive(check)) return needs.nvml ? "NVML, but no context" : "no driver";
  std::string text = "a driver for CUDA " + needs.driver_cuda_version;
  if (needs.compute_capability > 0) {
    text += ", compute capability " + capability_text(needs.compute_capability);
  }
  if (check.requirements.adapters) text += ", an RDMA adapter, libibverbs";
  if (check.execution.across_gpus) text += ", and two GPUs or --loopback";
  if (!check.opt_in.empty()) text += ", and " + opt_in_text(check);
  return text;
}

std::string metric_text(const MetricSpec& metric) {
  return fmt::format("{} ({}): {}", metric.name, metric.unit, metric.counts);
}

std::string effect_text(Effect effect) {
  constexpr std::array texts{"none", "skip", "warn", "skip, incomplete", "error, incomplete",
                             "fail"};
  return texts.at(static_cast<std::size_t>(effect));
}

std::string tolerance_text(const Tolerance& rule) {
  Strings bounds;
  if (rule.fail_below_percent) {
    bounds.push_back(fmt::format("fails below {:g}% of the limit", *rule.fail_below_percent));
  }
  if (rule.warn_below_percent) {
    bounds.push_back(fmt::format("warns below {:g}% of the limit", *rule.warn_below_percent));
  }
  return fmt::format("{}. {}", join(bounds, ", "), rule.source);
}

}  // namespace

std::string catalogue_text(const Catalogue& catalogue, Style style) {
  std::vector<TextRow> rows;
  for (const Descriptor& check : catalogue) {
    rows.push_back(
        {{check.id}, {check.opt_in.empty() ? name_of(check.level) : "opt-in"}, {check.purpose}});
  }
  return in_columns({{}, {.least_width = 8}, {}}, std::move(rows), style);
}

std::string catalogue_markdown(const Catalogue& catalogue) {
  std::string text =
      "# Checks and findings\n\n"
      "Written by `gpuvet list --format markdown`. `gpuvet explain ID` adds the default floors.\n";
  std::string category;
  for (const Descriptor& check : catalogue) {
    if (std::exchange(category, category_of(check.id)) != category_of(check.id)) {
      text += fmt::format("\n## {}\n", category);
    }
    text += fmt::format("\n### `{}`\n\n{} {}\n\nLevel {}, method version {}. Needs {}.\n", check.id,
                        check.purpose, check.method, name_of(check.level), check.version,
                        needs_text(check));
    if (!check.injects.empty())
      text += "It catches `--inject` " + join(check.injects, ", ") + ".\n";
    if (!check.metrics.empty()) text += '\n';
    for (const MetricSpec& metric : check.metrics) text += "- " + metric_text(metric) + '\n';
  }
  text +=
      "\n## Finding codes\n\n"
      "A finding that explains a low figure takes the effect of the floor that was missed.\n\n"
      "| Code | Effect | Meaning | Action | Fix |\n|---|---|---|---|---|\n";
  for (const FindingKind& kind : finding_kinds()) {
    text += fmt::format("| `{}` | {} | {} | {} | {} |\n", kind.code, effect_text(kind.effect),
                        kind.meaning, kind.action, kind.fix);
  }
  return text;
}

std::string explanation(const Descriptor& check, const Policy& policy, Style style) {
  std::string text =
      wrapped(check.id + ": ", check.purpose, style) + wrapped("Method:  ", check.method, style) +
      wrapped("Level:   ",
              fmt::format("{}; method version {}", name_of(check.level), check.version), style) +
      wrapped("Needs:   ", needs_text(check), style);
  if (!check.injects.empty()) text += wrapped("Injects: ", join(check.injects, ", "), style);
  for (const MetricSpec& metric : check.metrics)
    text += wrapped("Figure:  ", metric_text(metric), style);
  for (const Tolerance& rule : policy.tolerances) {
    if (glob_matches(rule.check, check.id))
      text += wrapped("Floor:   ", tolerance_text(rule), style);
  }
  return text;
}

std::string explanation(const FindingKind& kind, Style style) {
  return wrapped(kind.code + ": ", kind.meaning, style) +
         wrapped("Effect: ", effect_text(kind.effect), style) +
         (kind.action.empty() ? "" : wrapped("Action: ", kind.action, style)) +
         wrapped("Fix:    ", kind.fix, style);
}

std::string explanation(const LibraryError& error, Style style) {
  const std::string title =
      fitted(fmt::format("{} error {}: {}\n", error.library, error.code, join(error.names, ", ")),
             style) +
      wrapped("Cause:  ", error.meaning, style);
  const FindingKind* kind = find_finding_kind(error.finding);
  if (kind == nullptr) return title + wrapped("Fix:    ", error.fix, style);
  return title + wrapped("Fix:    ", kind->fix, style) +
         wrapped(
             "Next:   ",
             fmt::format(
                 "`gpuvet doctor{}` on the node names the cause, as {} or a more exact finding.",
                 category_of(kind->code) == "app" ? " --app PROGRAM" : "", kind->code),
             style);
}

std::string explanation(NamedXid xid, Style style) {
  const std::string name = fmt::format("{} {}: ", xid.of_switch ? "SXid" : "Xid", xid.code);
  const XidKind* kind = xid.of_switch ? find_sxid(xid.code) : find_xid(xid.code);
  if (kind == nullptr)
    return wrapped(name, "this gpuvet does not know it. Look it up in NVIDIA's Xid catalogue.",
                   style);
  const std::map<std::string, std::string> origins{
      {"hardware", "The hardware"},
      {"driver", "The driver or the GPU's firmware"},
      {"application", "Usually the program, and not the node"},
      {"secondary", "Another error, so look for an earlier Xid"}};
  std::string text = wrapped(name, kind->meaning + ".", style);
  if (origins.contains(kind->origin)) text += wrapped("Cause:  ", origins.at(kind->origin), style);
  text += wrapped("Effect: ", effect_text(kind->effect), style);
  if (!kind->nvidia.empty())
    text += wrapped("NVIDIA: ", "its immediate action is " + kind->nvidia, style);
  return text +
         wrapped("Fix:    ", (xid.of_switch ? xids().switch_fixes : xids().fixes).at(kind->action),
                 style);
}

}  // namespace gpuvet
