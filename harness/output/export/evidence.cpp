#include "harness/output/export/evidence.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/base/enum_names.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/page/page.hpp"
#include "harness/output/report/columns.hpp"
#include "harness/output/report/text_report.hpp"

namespace gpuvet::exports {
namespace {

/// A result may come from anywhere, and its texts must not become commands.
std::string shell_word(const std::string& text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:=";
  if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return text;
  return "'" + join(split(printable(text), '\''), R"('\'')") + "'";
}

/// Those that failed; or, where none did, those that did not pass cleanly.
std::vector<const Record*> suspects(const Result& result) {
  const bool any_failed = std::ranges::count(result.checks, Status::fail, &Record::status) > 0;
  std::vector<const Record*> records;
  for (const Record& record : result.checks) {
    if (any_failed ? record.status == Status::fail
                   : record.status == Status::warn || record.status == Status::error) {
      records.push_back(&record);
    }
  }
  return records;
}

/// A counter that grew, or an Xid, needs the load that brought it, and so the whole run.
bool needs_whole_run(const std::vector<const Record*>& records, const Catalogue& catalogue) {
  return records.empty() || std::ranges::any_of(records, [&](const Record* record) {
           const Descriptor* check = find_check(catalogue, record->id);
           return check == nullptr || is_passive(*check);
         });
}

/// Of one GPU's checks among those that will run again.
double seconds_of(const Result& result, const Strings& only) {
  std::map<std::string, double> durations;
  for (const Record& record : result.checks) {
    if (only.empty() || any_glob_matches(only, record.id)) {
      durations[record.id] = std::max(durations[record.id], duration_of(record));
    }
  }
  double seconds = 0;
  for (const auto& [id, each] : durations) seconds += each;
  return std::ceil(seconds - 0.01);
}

/// It keeps all of the run's GPUs, since heat, power and comparisons depend on the others.
std::string reproduction(const Result& result, const Catalogue& catalogue) {
  const Run& run = result.run;
  Strings command{"gpuvet", run.command.empty() ? "run" : doctor_command};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) command.insert(command.end(), {option, shell_word(value)});
  };
  if (const std::optional<Workload>& workload = run.workload) {
    command.back() = share_command;
    add("--gpu", join(run.gpu, ","));
    add("--clients", fmt::format("{}", fmt::join(workload->clients, ",")));
    add("--metric", workload->metric);
    command.emplace_back("--");
    std::ranges::transform(workload->command, std::back_inserter(command), shell_word);
    return join(command, " ");
  }
  Strings only = run.only;
  if (const auto records = suspects(result); !needs_whole_run(records, catalogue)) {
    std::set<std::string> ids;
    for (const Record* record : records) ids.insert(record->id);
    only.assign(ids.begin(), ids.end());
  }
  if (run.command.empty()) add("--level", run.level);
  if (const double seconds = seconds_of(result, only); seconds > 0)
    add("--duration", fmt::format("{:.0f}", seconds));
  add("--only", join(only, ","));
  add("--skip", join(run.skip, ","));
  add("--gpu", join(run.gpu, ","));
  add("--inject", run.injected);
  if (run.loopback) command.emplace_back("--loopback");
  for (const Descriptor& check : catalogue) {
    if (!check.opt_in.empty() && !has_own_command(check) &&
        std::ranges::count(result.checks, check.id, &Record::id) > 0) {
      command.push_back("--" + check.opt_in);
    }
  }
  if (result.policy) add("--policy", "policy.json");
  if (result.policy && result.policy->baseline && run.command.empty())
    add("--baseline", "baseline.json");
  return join(command, " ");
}

Strings counter_lines(const Gpu& gpu) {
  if (!gpu.health) return {"  No counters were read."};
  const auto text = [](const std::optional<Health>& health,
                       const std::string& name) -> std::string {
    if (health && health->readings.contains(name)) return std::to_string(health->readings.at(name));
    return health && health->errors.contains(name) ? health->errors.at(name) : "-";
  };
  std::vector<TextRow> rows{{{}, {"Counter"}, {"Before"}, {"After"}}};
  for (const char* name : names(Reading{})) {
    const std::string before = text(gpu.health, name);
    const std::string after = text(gpu.health_after, name);
    if (before == "-" && after == "-") continue;
    rows.push_back(
        {{}, {name}, {before}, {after}, {before == after || after == "-" ? "" : "changed"}});
  }
  Strings lines = split(in_columns({{},
                                    {.least_width = 26, .blanks_after = 1},
                                    {.to_the_right = true, .least_width = 10, .blanks_after = 1},
                                    {.to_the_right = true, .least_width = 10},
                                    {}},
                                   std::move(rows)),
                        '\n');
  lines.pop_back();
  return lines;
}

Strings gpu_lines(const Result& result, const Gpu& gpu) {
  std::set<std::string> failed;
  for (const Record& record : result.checks) {
    if (gpu_of(result, record) == &gpu && record.status == Status::fail) failed.insert(record.id);
    if (!record.gpus.empty() || gpu.pci_bus_id.empty()) continue;
    // A check of the node names a GPU by its bus id. Other evidence may list healthy GPUs too.
    for (const Finding& each : record.findings) {
      const std::string text = each.code == "gpu.lost" ? join(each.evidence, " ") : "";
      if (effect_of(each) == Effect::fail && contains(each.summary + text, gpu.pci_bus_id))
        failed.insert(record.id);
    }
  }
  const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  Strings lines{"",
                fmt::format("GPU {}: {}", gpu.index, gpu.name),
                "  Failed:   " + (failed.empty() ? "no check of this GPU"
                                                 : fmt::format("{}", fmt::join(failed, ", "))),
                "  Serial:   " + known(gpu.serial),
                "  UUID:     " + known(gpu.uuid),
                "  Bus id:   " + known(gpu.pci_bus_id),
                "  VBIOS:    " + known(gpu.vbios),
                "  Firmware: " + known(gpu.firmware)};
  std::ranges::move(counter_lines(gpu), std::back_inserter(lines));
  return lines;
}

Strings xid_lines(const Node& node) {
  Strings lines{"", "Xids and other GPU messages in the kernel log (the last of each kind):"};
  const auto add = [&](const std::vector<LogEvent>& events) {
    for (const LogEvent& event : events) {
      lines.push_back(fmt::format("  {} x, {}: {}", event.count,
                                  event.during_run ? "during the run" : "before it", event.text));
    }
  };
  add(node.system.log.events);
  add(node.xid_events.value_or(std::vector<LogEvent>{}));
  if (lines.size() == 2) lines.emplace_back("  None was seen.");
  if (node.system.log.sources.empty())
    lines.emplace_back("  The kernel log could not be read; run as root to include it.");
  return lines;
}

std::string summary_of(const Result& result, const std::string& command) {
  Strings lines{heading_lines(result).front(),
                fmt::format("gpuvet {} ({}), kernel {}", result.tool.version, result.tool.commit,
                            result.node.kernel),
                trim(verdict_line(result, {})), "", "To reproduce it, in this folder: " + command};
  if (!result.run.injected.empty()) {
    lines.insert(lines.begin(), {"NOT A REAL FAULT: it was injected with --inject.", ""});
  }
  for (const Gpu& gpu : result.gpus)
    std::ranges::move(gpu_lines(result, gpu), std::back_inserter(lines));
  std::ranges::move(xid_lines(result.node), std::back_inserter(lines));
  std::string text;
  for (const std::string& line : lines) text += printable(line) + '\n';
  return text + '\n' + findings_text(result, {});
}

}  // namespace

Files evidence_files(const Result& result, const Catalogue& catalogue) {
  const std::string command = reproduction(result, catalogue);
  Files files{{"summary.txt", summary_of(result, command)},
              {"result.json", to_json_document(result)},
              {"report.html", page::as_html(page::page_of(result))},
              {"reproduce.sh", "#!/bin/sh\ncd \"$(dirname \"$0\")\" && " + command + '\n'}};
  if (std::optional<Policy> policy = result.policy) {
    if (policy->baseline) files["baseline.json"] = to_json_document(*policy->baseline);
    policy->baseline.reset();
    files["policy.json"] = to_json_document(*policy);
  }
  return files;
}

}  // namespace gpuvet::exports
