#include "harness/import/bug_report.hpp"

#include <fmt/format.h>

#include "harness/base/dates.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/input_error.hpp"
#include "harness/import/imported_result.hpp"
#include "harness/import/nvidia_smi.hpp"
#include "harness/node/host.hpp"
#include "harness/node/survey/driver_files.hpp"

namespace gpuvet {
namespace {

constexpr const char* query_section = "nvidia-smi --query";
constexpr const char* nvlink_section = "nvidia-smi nvlink --status";
constexpr const char* fabric_section = "systemctl status nvidia-fabricmanager.service";
constexpr const char* version_file = "/proc/driver/nvidia/version";
constexpr const char* information_files = "/proc/driver/nvidia/gpus/*/information";
constexpr const char* modules_file = "/proc/modules";
constexpr std::size_t longest_heading = 200;
constexpr std::size_t most_texts = 1024;
constexpr std::size_t most_kept_bytes = std::size_t{16} << 20U;

/// `date` prints in the node's language and zone. An English one is taken as UTC.
std::optional<std::time_t> time_of_report(const std::string& date) {
  Strings parts = words(date);
  std::erase_if(parts, [](const std::string& part) {
    return part != "AM" && part != "PM" && any_glob_matches({"[A-Z][A-Z]*", "[+-][0-9]*"}, part);
  });
  for (const char* format : {asctime_date, "%a %b %d %I:%M:%S %p %Y", "%a %d %b %Y %I:%M:%S %p",
                             "%a %d %b %Y %H:%M:%S", "%a %d %b %H:%M:%S %Y"}) {
    const auto found = parse_date(join(parts, " "), format);
    if (found && is_plausible_date(found->time)) return found->time;
  }
  return std::nullopt;
}

/// Where nvidia-smi gave none.
void add_gpus_of_bus(Result& result) {
  for (const BusGpu& listed : result.node.system.bus_gpus) {
    if (listed.driver.value_or("nvidia") != "nvidia" || listed.excluded) continue;
    result.gpus.push_back(survey::gpu_from_files(listed, static_cast<int>(result.gpus.size())));
  }
}

std::optional<bool> is_running(const Strings& status) {
  const std::string state = value_in(status, "Active");
  if (state.empty()) return std::nullopt;
  return state.starts_with("active");
}

}  // namespace

bool begins_bug_report(std::string_view line) {
  return line.starts_with("Start of NVIDIA bug report");
}

bool is_of_bug_report(std::string_view line) {
  return begins_bug_report(line) || line.starts_with("*** /sys/") ||
         line.starts_with("*** /proc/") || line.starts_with("Scanning kernel log files for NVIDIA");
}

void BugReportReader::take(const InputLine& line) {
  const std::string_view text = line.text;
  const std::size_t start = text.find_first_not_of(" \t");
  if (start == std::string_view::npos || text.substr(start).starts_with("*** ls: ")) return;
  if (text.substr(start).starts_with("____________________")) {
    begin(Section::other, {});
    after_rule_ = true;
    return;
  }
  const bool may_be_heading = after_rule_ || contains("/*jdnSEuD", text.substr(start, 1));
  const bool is_heading =
      may_be_heading && text.size() < longest_heading && line.log.host.empty() && enter(trim(text));
  after_rule_ = false;
  if (is_heading) return;
  if (section_ == Section::log || section_ == Section::earlier_log) {
    section_log_.take(line.log);
    return;
  }
  if (section_ != Section::unwanted && (contains(text, "NVRM: Xid (") || contains(text, "SXid (") ||
                                        contains(text, "off the bus"))) {
    // With no stamp, which among unrelated lines could pass for a reboot.
    stray_log_.take({.from_program = line.log.from_program, .message = line.log.message});
  } else if (section_ == Section::text) {
    text_bytes_ += text.size() + 1;
    if (text_bytes_ <= most_kept_bytes) texts_[name_].append(text) += '\n';
  } else if (section_ == Section::lspci || section_ == Section::verbose_lspci) {
    pci_.take(text, section_ == Section::verbose_lspci);
  }
}

bool BugReportReader::enter(const std::string& line) {
  has_start_ = has_start_ || begins_bug_report(line);
  has_end_ = has_end_ || line.starts_with("End of NVIDIA bug report");
  if (line.starts_with("uname: ") && uname_.empty()) uname_ = text_after(line, ": ");
  if (line.starts_with("Date: ") && date_.empty()) date_ = text_after(line, ": ");
  if (line.starts_with("*** /")) return enter_file(replaced(line.substr(4), "/./", "/"));
  if (!line.ends_with(':')) return enter_command(line);
  const std::string name = line.substr(0, line.size() - 1);
  if (glob_matches("journalctl -b -[1-9]*", name)) {
    begin(Section::earlier_log, name);
  } else if (any_glob_matches({"journalctl -b -0", "dmesg", "/var/log/*"}, name)) {
    begin(Section::log, name);
  } else {
    return false;
  }
  return true;
}

bool BugReportReader::enter_file(const std::string& path) {
  if (path.ends_with(" does not exist")) {
    begin(Section::other, path);
  } else if (any_glob_matches({version_file, information_files, modules_file}, path)) {
    begin(Section::text, path);
  } else if (glob_matches("/var/log/fabricmanager.log", path)) {
    begin(Section::log, path);
  } else {
    // These quote the kernel's messages of the day that they were written.
    const bool is_old = any_glob_matches({"*install*.log*", "*/make.log", "*/Xorg.*"}, path);
    begin(is_old ? Section::unwanted : Section::other, path);
  }
  return true;
}

bool BugReportReader::enter_command(const std::string& line) {
  const std::string program = line.substr(0, line.find(' '));
  const std::string command = name_in(program) + line.substr(program.size());
  // nvidia-smi's sections have no rule between them.
  if (!after_rule_ && !(program.starts_with('/') && command.starts_with("nvidia-smi ")))
    return false;
  if (any_glob_matches({query_section, "nvidia-smi -q"}, command)) {
    begin(Section::text, query_section);
  } else if (any_glob_matches({nvlink_section, "nvidia-smi nvlink -s"}, command)) {
    begin(Section::text, nvlink_section);
  } else if (glob_matches("systemctl status *nvidia-fabricmanager*", command)) {
    begin(Section::text, fabric_section);
  } else if (command.starts_with("lspci") && !contains(command, " -t")) {
    begin(glob_matches("* -*v*", command) ? Section::verbose_lspci : Section::lspci, command);
  } else {
    begin(Section::other, command);
    return program.starts_with('/');
  }
  return true;
}

void BugReportReader::begin(Section section, const std::string& name) {
  if (section_ == Section::log || section_ == Section::earlier_log) end_log();
  // Of two sections of one name, the first counts.
  const bool has_room = texts_.size() < most_texts && !texts_.contains(name);
  section_ = section == Section::text && !has_room ? Section::other : section;
  name_ = name;
}

void BugReportReader::end_log() {
  KernelLog part = section_log_.log(name_);
  const bool is_file = name_.starts_with('/');
  // The script keeps only the driver's lines of a file, so a new boot may show only as a new load.
  const auto is_earlier = [&](const LogEvent& event) {
    return section_ == Section::earlier_log || (is_file && event.reloaded_since);
  };
  std::ranges::copy_if(part.events, std::back_inserter(part.earlier_events), is_earlier);
  std::erase_if(part.events, is_earlier);
  if (section_ == Section::earlier_log) {
    part.sources.clear();
  } else {
    section_log_.add_versions(logged_);
  }
  // The boot log ends when the boot does.
  if (section_ == Section::earlier_log || name_ == "/var/log/dmesg") part.span.reset();
  constexpr std::size_t most_events = 2048;
  if (log_.events.size() + log_.earlier_events.size() > most_events)
    throw InputError(
        fmt::format("{}: its logs have over {} kinds of events", source_, most_events));
  add_log(log_, part);
  section_log_ = {};
}

Strings BugReportReader::lines_of(const std::string& name) const {
  const auto found = texts_.find(name);
  Strings lines = split(found == texts_.end() ? "" : found->second, '\n');
  for (std::string& line : lines) line = trim(line);
  return lines;
}

void BugReportReader::add_driver_files(Node& node) const {
  survey::take_module_version(lines_of(version_file).front(), node);
  if (texts_.contains(modules_file) && !is_cut(modules_file))
    node.system.module.loaded = gpu_modules_in(lines_of(modules_file));
  if (node.kernel_module_version.empty() && !node.system.module.loaded)
    node.kernel_module_version = logged_.kernel_module_version;
  for (const auto& [name, text] : texts_) {
    if (glob_matches(information_files, name))
      survey::take_gpu_information(folder_of(name), lines_of(name), node.system);
  }
  if (node.driver_version.empty()) node.driver_version = node.kernel_module_version;
  node.system.fabric_manager.running = is_running(lines_of(fabric_section));
}

Strings BugReportReader::missing_parts(const Result& result) const {
  Strings missing;
  if (!has_start_) missing.emplace_back("its beginning is missing");
  if (!has_end_) missing.emplace_back("it is truncated: its last line is missing");
  if (text_bytes_ > most_kept_bytes)
    missing.push_back("its nvidia-smi and /proc sections were read only up to " +
                      bytes_text(most_kept_bytes));
  if (log_.sources.empty()) missing.emplace_back("it has no kernel log of this boot");
  if (!has_any_content(result, {Content::nvidia_smi, Content::nvidia_smi_error}))
    missing.emplace_back("it has no output of nvidia-smi --query");
  return missing;
}

Result BugReportReader::finish() {
  if (section_ == Section::log || section_ == Section::earlier_log) end_log();
  section_ = Section::other;
  Result result = imported_result(source_, Content::bug_report);
  if (const auto time = time_of_report(date_)) result.run.started = timestamp(*time);
  if (const Strings parts = words(uname_); parts.size() > 2) {
    result.node.hostname = parts[1];
    result.node.kernel = parts[2];
  }
  result.node.system.log = log_;
  merge_events(result.node.system.log.events, stray_log_.log({}).events);
  pci_.add_devices(result.node);
  try {
    if (texts_.contains(query_section)) add_nvidia_smi(result, texts_.at(query_section));
  } catch (const InputError& error) {
    note_missing(result, {"nvidia-smi's section cannot be read:" +
                          std::string(text_after(error.what(), source_ + ":"))});
  }
  if (!is_cut(nvlink_section)) add_nvlinks(result, lines_of(nvlink_section));
  add_driver_files(result.node);
  if (result.gpus.empty()) add_gpus_of_bus(result);
  pci_.add_paths(result);
  note_missing(result, missing_parts(result));
  return result;
}

}  // namespace gpuvet
