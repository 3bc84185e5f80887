#include "harness/import/nvidia_smi.hpp"

#include <fmt/format.h>

#include "harness/base/bus_id.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/input_error.hpp"
#include "harness/import/smi_gpu.hpp"
#include "harness/node/survey/log_line.hpp"

namespace gpuvet {
namespace {

bool is_xml(std::string_view text) {
  return contains(text, "<nvidia_smi_log");
}

std::string first_word(const std::string& text) {
  return text.substr(0, text.find(' '));
}

/// The first line in which it says why it gives no report; empty for none.
std::string failure_in(std::string_view text) {
  for (const std::string_view words :
       {"Failed to initialize NVML", "NVIDIA-SMI has failed",
        "Unable to determine the device handle", "No devices were found",
        "NVIDIA-SMI couldn't find libnvidia-ml"}) {
    const std::size_t at = text.find(words);
    if (at != std::string_view::npos)
      return trim(text.substr(at, std::min<std::size_t>(text.find('\n', at) - at, 300)));
  }
  return {};
}

void note_complaints(Result& result, const Strings& complaints) {
  KernelLog& log = result.node.system.log;
  for (const std::string& line : complaints) {
    const std::string bus_id = first_bus_id_in(line);
    const auto gpu = std::ranges::find(result.gpus, bus_id, &Gpu::pci_bus_id);
    if (contains(line, "infoROM is corrupted") && gpu != result.gpus.end()) {
      Health health = gpu->health.value_or(Health{});
      health.set(Reading::inforom_corrupt, 1);
      gpu->health = health;
    } else if (contains(line, "device handle")) {
      if (log.events.size() >= most_imported_gpus) return;
      merge_events(log.events, {{.kind = EventKind::off_the_bus,
                                 .bus_id = bus_id,
                                 .count = 1,
                                 .text = line.substr(0, 300)}});
    }
  }
}

/// A report that leaves something out may have left the fault out.
Strings missing_parts(const smi::Report& report) {
  Strings lines;
  if (report.is_cut) lines.emplace_back("it is truncated");
  if (!report.flattened.empty()) {
    lines.push_back(
        fmt::format("its indentation was lost, perhaps by pasting: the section \"{}\" is empty",
                    report.flattened));
  }
  const auto attached =
      parse_integer(smi::value_of(report.node, {"Attached GPUs", "attached_gpus"}));
  if (!attached) {
    lines.emplace_back("it does not say how many GPUs are attached");
  } else if (*attached != std::ssize(report.gpus)) {
    lines.push_back(fmt::format("it says that {} GPUs are attached, but describes {}", *attached,
                                report.gpus.size()));
  }
  for (const smi::Fields& gpu : report.gpus) {
    if (const Strings missing = smi::missing_sections(gpu); !missing.empty()) {
      lines.push_back(fmt::format("{} lacks {}", smi::value_of(gpu, {"id"}), join(missing, ", ")));
    }
  }
  return lines;
}

}  // namespace

bool is_nvidia_smi_output(std::string_view text) {
  return is_xml(text) || contains(text, "=NVSMI") || contains(text, "Attached GPUs") ||
         !failure_in(text).empty();
}

void add_nvidia_smi(Result& result, std::string_view text) {
  const std::string& source = result.run.source;
  const smi::Report report =
      is_xml(text) ? smi::parse_xml(text, source) : smi::parse_text(text, source);
  if (report.node.count("Attached GPUs") > 1)
    throw InputError(source + ": contains several reports; put each in its own file");
  Node& node = result.node;
  if (report.gpus.empty()) {
    node.nvml.error = failure_in(text);
    if (node.nvml.error.empty()) {
      throw InputError(fmt::format("{}: it describes no GPU{}", source,
                                   report.is_cut ? ", and is truncated" : ""));
    }
    add_content(result, Content::nvidia_smi_error);
    note_complaints(result, report.complaints);
    return;
  }
  add_content(result, Content::nvidia_smi);
  // The report's clock has no zone; it is taken as UTC.
  const auto date =
      parse_date(smi::value_of(report.node, {"Timestamp", "timestamp"}), asctime_date);
  if (date && is_plausible_date(date->time)) result.run.started = timestamp(date->time);
  node.driver_version = first_word(smi::value_of(
      report.node, {"KMD Version", "kmd_version", "Driver Version", "driver_version"}));
  node.driver_cuda_version = first_word(smi::value_of(
      report.node, {"CUDA UMD Version", "cuda_umd_version", "CUDA Version", "cuda_version"}));
  node.probe_step = ProbeStep::done;
  note_missing(result, missing_parts(report));
  for (const smi::Fields& fields : report.gpus) {
    Gpu& gpu = result.gpus.emplace_back(smi::gpu_from(fields));
    gpu.index = static_cast<int>(result.gpus.size()) - 1;
    node.driver_gpus.push_back(
        {.bus_id = gpu.pci_bus_id, .mig_instances = smi::mig_instances(fields)});
    if (!any_glob_matches({"", "None", "Host*"},
                          smi::value_of(fields, {"*[Vv]irtualization[ _][Mm]ode"}))) {
      node.virtual_machine = true;
    }
  }
  note_complaints(result, report.complaints);
}

void add_nvlinks(Result& result, const Strings& lines) {
  Health* health = nullptr;
  const auto add = [&](Reading which, int count) {
    health->set(which, (*health)[which].value_or(0) + count);
  };
  for (const std::string& line : lines) {
    if (line.starts_with("GPU ")) {
      const std::string_view uuid = text_after(line, "(UUID: ");
      const auto gpu = std::ranges::find(result.gpus, uuid.substr(0, uuid.find(')')), &Gpu::uuid);
      health = gpu == result.gpus.end() || !gpu->health ? nullptr : &gpu->health.value();
    } else if (health != nullptr && line.starts_with("Link ")) {
      add(Reading::nvlinks, 1);
      add(Reading::nvlinks_active, contains(line, "GB/s") ? 1 : 0);
    } else if (health != nullptr && contains(lower_case(line), "all links are inactive")) {
      add(Reading::nvlinks_active, 0);
    }
  }
}

}  // namespace gpuvet
