#include <fmt/format.h>

#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

namespace gpuvet::health {
namespace {

using driver::is_loss;

constexpr int recovery_xid = 154;

/// The log's line says more than NVML's event, so it is preferred.
std::vector<LogEvent> all_events(const Node& node) {
  std::vector<LogEvent> events = node.system.log.events;
  for (const LogEvent& heard : node.xid_events.value_or(std::vector<LogEvent>{})) {
    const auto same = std::ranges::find_if(
        events, [&](const LogEvent& each) { return same_subject(each, heard); });
    if (same == events.end()) {
      events.push_back(heard);
    } else if (!same->during_run) {
      *same = heard;
    }
  }
  return events;
}

Strings lines_for(const Result& result, const LogEvent& event) {
  const auto gpu = std::ranges::find(result.gpus, event.bus_id, &Gpu::pci_bus_id);
  Strings lines{driver::log_line(event)};
  if (gpu != result.gpus.end())
    lines.push_back(fmt::format("that is GPU {}, {}", gpu->index, identity(*gpu)));
  return lines;
}

/// From "... changed from 0x0 (None) to 0x4 (Drain and Reset)".
std::optional<std::int64_t> recovery_in(const LogEvent& event) {
  const auto to = event.text.rfind(" to ");
  if (event.code != recovery_xid || to == std::string::npos) return std::nullopt;
  const Strings parts = split(event.text.substr(to), '(');
  return recovery_action_named(lower_case(split(parts.back(), ')').front())).value_or(1);
}

/// What the data says, changed by what the message itself says and by what came after it.
XidKind kind_of(const LogEvent& event, XidKind kind) {
  if (event.code == recovery_xid) {
    const auto asked = recovery_in(event);
    if (!asked) kind.effect = Effect::warn;
    if (asked == 0)
      kind = {.meaning = "no recovery is needed any more",
              .origin = kind.origin,
              .effect = Effect::info,
              .action = "none"};
    if (asked > 0 && asked_recovery(asked.value_or(0), {}).action == "reboot")
      kind.action = "reboot";
  }
  // Loading the module anew resets the GPUs.
  if (contains(event.text, "Nonfatal") || (event.reloaded_since && kind.action == "reset")) {
    kind.effect = std::min(kind.effect, Effect::warn);
    kind.action = "watch";
  }
  return kind;
}

Finding about_xid(const Result& result, const LogEvent& event) {
  const XidKind* known = find_xid(event.code);
  Strings lines = lines_for(result, event);
  if (known == nullptr)
    return finding("xid.unknown", fmt::format("Xid {} on {}.", event.code, event.bus_id), lines);
  if (event.reloaded_since) lines.emplace_back("the driver has been reloaded since then");
  if (!known->nvidia.empty() && known->effect > Effect::info)
    lines.push_back("NVIDIA's recommended immediate action is " + known->nvidia);
  const XidKind kind = kind_of(event, *known);
  const std::map<std::string, const char*> codes{{"hardware", "xid.hardware"},
                                                 {"driver", "xid.driver"},
                                                 {"application", "xid.application"},
                                                 {"secondary", "xid.secondary"}};
  Finding found =
      finding(codes.at(kind.origin),
              fmt::format("Xid {} on {}: {}.", event.code, event.bus_id, kind.meaning), lines);
  found.fix = xids().fixes.at(kind.action);
  found.action = kind.action == "none" || kind.action == "watch" ? "" : kind.action;
  if (const auto asked = recovery_in(event); asked > 2 && kind.effect == Effect::fail) {
    const Finding recovery = asked_recovery(asked.value_or(0), {});
    found.fix = recovery.fix;
    found.action = recovery.action;
  }
  return with_effect(found, kind.effect);
}

/// The line's own word on its gravity outranks the catalogue.
Finding about_switch(const LogEvent& event, const Strings& lines) {
  const XidKind* known = find_sxid(event.code);
  XidKind kind = known != nullptr ? *known : XidKind{.action = "watch"};
  if (contains(lower_case(event.text), "non-fatal"))
    kind.effect = std::min(kind.effect, Effect::warn);
  if (event.ended) kind.effect = Effect::info;
  if (event.kind == EventKind::fatal_sxid || contains(event.text, "Shutting Down"))
    kind.effect = Effect::fail;
  const bool fails = kind.effect == Effect::fail;
  if (kind.action != "cooling" && fails != (kind.action == "reboot"))
    kind.action = fails ? "reboot" : "watch";
  Finding found =
      finding(fails ? "xid.switch_fatal" : "xid.switch",
              fmt::format("An NVSwitch reported the {} error {}{}.", fails ? "fatal" : "non-fatal",
                          event.code, known != nullptr ? ": " + kind.meaning : ""),
              lines);
  found.fix = xids().switch_fixes.at(kind.action);
  if (kind.action == "cooling" || kind.action == "board") found.action = "inspect";
  return with_effect(found, kind.effect);
}

std::optional<Finding> about_other(const Result& result, const LogEvent& event) {
  const Strings lines = lines_for(result, event);
  switch (event.kind) {
    case EventKind::fatal_sxid:
    case EventKind::sxid:
      return about_switch(event, lines);
    case EventKind::nvlink_discovery: {
      const Finding found =
          finding("xid.nvlink_discovery", "The driver cannot bring up the GPUs' NVLinks.", lines);
      const bool is_over =
          event.reloaded_since ||
          (!result.gpus.empty() && std::ranges::all_of(result.gpus, [](const Gpu& gpu) {
            const Readings values(gpu);
            return values.least(Reading::nvlinks_active) >=
                   std::max<std::int64_t>(1, values.most(Reading::nvlinks));
          }));
      return is_over ? with_effect(found, Effect::warn) : found;
    }
    case EventKind::symbol_mismatch:
      if (std::ranges::count(result.node.system.module.loaded.value_or(Strings{}), event.part) > 0)
        return std::nullopt;
      return finding(
          "xid.module_symbols",
          fmt::format(
              "{} cannot load: it was built against another version of a module that it uses.",
              event.part),
          lines);
    case EventKind::peermem_error:
      return finding("xid.peermem", "nvidia-peermem logged an error.", lines);
    case EventKind::inforom_corrupt:
      // Where NVML could be asked, health.inforom has the present state.
      if (std::ranges::any_of(result.gpus, [&](const Gpu& gpu) {
            return gpu.pci_bus_id == event.bus_id && Readings(gpu).has(Reading::inforom_corrupt);
          })) {
        return std::nullopt;
      }
      return finding("health.inforom_corrupt",
                     fmt::format("The log says that the infoROM of {} is corrupted.", event.bus_id),
                     lines);
    default:
      return std::nullopt;
  }
}

/// Switches report the links of a lost GPU, which is no second fault.
Finding about_loss(const Result& result, const std::vector<LogEvent>& events) {
  Finding lost = driver::lost_gpu(result.node, {});
  for (const LogEvent& event : events) {
    if (event.kind == EventKind::xid && is_loss(event)) {
      lost.summary =
          fmt::format("Xid {} on {}: the GPU has fallen off the bus.", event.code, event.bus_id);
      if (const Strings lines = lines_for(result, event); lines.size() > 1)
        lost.evidence.push_back(lines.back());
    }
    if (event.kind == EventKind::fatal_sxid) lost.evidence.push_back(driver::log_line(event));
  }
  return after_root_cause(lost, result);
}

/// What of this boot went unread. That is no pass, since NVML's events lack the gravest Xids.
std::optional<Finding> unread_span(const Node& node) {
  const KernelLog& log = node.system.log;
  // 0.1.0 has no span, and gives the ring buffer by this name only when it was whole.
  if (log.span ? begins_at_boot(*log.span) : log.sources == Strings{"/dev/kmsg"})
    return std::nullopt;
  Finding found =
      finding("xid.unchecked", node.xid_events
                                   ? "There is no kernel log to read. NVML was watched for Xids "
                                     "during the run, but it does not report 79, 119 and 120."
                                   : "Xids were not checked: there is no kernel log to read.");
  if (!log.sources.empty()) {
    const std::int64_t from = log.span ? log.span->from_seconds.value_or(0) : 0;
    found = finding(
        "xid.log_partial",
        from > 0
            ? fmt::format("The kernel log begins {} s after the boot, so earlier Xids are unknown.",
                          from)
            : "The kernel log may not cover this boot, so Xids may be unknown.",
        {"read: " + join(log.sources, ", ")});
  }
  return found;
}

/// A driver that cannot load floods the log too, with messages that name their own cause.
bool has_lost_first_xid(const KernelLog& log) {
  const auto is_xid = [](const LogEvent& each) { return each.kind <= EventKind::fatal_sxid; };
  return log.span && log.span->begins_in_flood &&
         (log.events.empty() || std::ranges::any_of(log.events, is_xid));
}

/// What would have failed the node before it was last booted.
std::optional<Finding> earlier_faults(const Result& result) {
  const KernelLog& log = result.node.system.log;
  Strings lines;
  for (const LogEvent& event : log.earlier_events) {
    const bool is_fault =
        event.kind == EventKind::xid
            ? effect_of(about_xid(result, event)) == Effect::fail
            : std::ranges::count(std::array{EventKind::fatal_sxid, EventKind::off_the_bus,
                                            EventKind::adapter_failed, EventKind::pcie_fatal,
                                            EventKind::memory_uncorrected},
                                 event.kind) > 0;
    if (is_fault && std::ranges::none_of(log.events, [&](const LogEvent& each) {
          return same_subject(each, event);
        }))
      lines.push_back(driver::log_line(event));
  }
  if (lines.empty()) return std::nullopt;
  return finding("xid.earlier_boot", "The log has faults from before the last boot.", lines);
}

Findings assess_xid(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Node& node = result.node;
  const std::vector<LogEvent> events = all_events(node);
  const bool any_lost = std::ranges::any_of(events, is_loss);
  Findings findings;
  if (any_lost) findings.push_back(about_loss(result, events));
  for (const LogEvent& event : events) {
    if (is_loss(event) || (any_lost && event.kind == EventKind::fatal_sxid)) continue;
    if (auto found =
            event.kind == EventKind::xid ? about_xid(result, event) : about_other(result, event))
      findings.push_back(std::move(*found));
  }
  if (auto earlier = earlier_faults(result)) findings.push_back(std::move(*earlier));
  if (node.closing_stop)
    findings.push_back(after_root_cause(finding_from(*node.closing_stop), result));
  if (has_lost_first_xid(node.system.log) && worst_effect(findings) < Effect::fail) {
    findings.push_back(finding("xid.log_flooded",
                               "The kernel log begins in a flood of driver messages, so the Xid "
                               "that caused the flood is lost."));
  }
  if (auto unread = unread_span(node)) {
    findings.push_back(std::move(*unread));
    if (any_glob_matches(evidence.policy.required_checks, evidence.record.id)) {
      findings.push_back(
          finding("policy.required_check",
                  "The policy requires health.xid, which needs the log of the whole boot."));
    }
  }
  return findings;
}

std::string note_xid(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  const KernelLog& log = node.system.log;
  if (log.sources.empty())
    return node.xid_events ? "the kernel log is hidden, and NVML does not report every Xid" : "";
  return fmt::format(
      "from {}{}{}{}", join(log.sources, ", "),
      log.span && log.span->from_seconds > 0
          ? fmt::format(", which begins {} s after the boot", log.span->from_seconds.value_or(0))
          : "",
      node.xid_events ? " and NVML" : "",
      log.earlier == 0 ? "" : fmt::format("; {} from earlier boots ignored", log.earlier));
}

}  // namespace

Descriptor xid() {
  return {.purpose = "The driver has logged no hardware or driver fault (Xid) since the boot.",
          .method =
              "Reads Xids and NVSwitch errors from the kernel log, and watches NVML for Xids "
              "during a run. An Xid caused by an application is not a fault of the node.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .always_counts = true,
          .imports = {Content::nvidia_smi, Content::nvidia_smi_error, Content::kernel_log,
                      Content::bug_report},
          .assess = assess_xid,
          .note = note_xid};
}

}  // namespace gpuvet::health
