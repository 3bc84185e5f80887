#include "suites/compute_mode/modes.hpp"

#include <fmt/format.h>

#include "suites/catalogue.hpp"

/// What each attempt was answered is stored as a detail, "MODE.ATTEMPT", with CUDA's code.
namespace gpuvet::compute_mode {
namespace {

/// CUDA's documents and drivers disagree on the code of a refusal.
bool is_refusal(std::int64_t code) {
  return code == 46 || code == 101 || code == 999;
}

bool should_work(const std::string& mode, const std::string& attempt, bool mps_client) {
  if (mode == "prohibited") return false;
  // Under MPS the mode binds the server, and not its clients.
  return mode == "default" || mps_client || attempt == "first_process" ||
         attempt == "second_thread";
}

void assess_treatment(const Record& record, const std::string& mode, Findings& findings) {
  Strings wrong;
  for (const char* attempt :
       {"first_process", "second_process", "second_context", "second_thread"}) {
    const std::string key = mode + "." + attempt;
    if (!record.details.contains(key)) {
      findings.push_back(finding("figure.missing",
                                 "An attempt to open the GPU is missing from the result.", {key}));
      return;
    }
    const auto code = detail_of<std::int64_t>(record, key);
    const bool allowed = should_work(mode, attempt, detail_of<bool>(record, mode + ".mps_client"));
    const bool is_first = std::string_view(attempt) == "first_process";
    // Such as too little memory, or a GPU that someone else holds: neither speaks of the mode.
    if (allowed && code != 0 && (is_first || !is_refusal(code))) {
      findings.push_back(finding("gpu.unavailable",
                                 "A new CUDA context cannot be created on the GPU.",
                                 {fmt::format("{}: error {}", key, code)}));
      return;
    }
    if (allowed != (code == 0)) {
      wrong.push_back(code == 0 ? key + ": allowed"
                                : fmt::format("{}: refused with error {}", key, code));
    }
    if (is_first && code != 0) break;
  }
  if (wrong.empty()) return;
  findings.push_back(
      finding("mode.not_enforced", "The GPU does not enforce its compute mode.", wrong));
}

Findings assess_enforcement(const Evidence& evidence) {
  const Gpu& gpu = evidence.gpu;
  Findings findings;
  if (!gpu.nvml_compute_mode.empty() && gpu.nvml_compute_mode != gpu.compute_mode) {
    findings.push_back(finding("mode.disagrees",
                               fmt::format("NVML reports the compute mode {}, but CUDA reports {}.",
                                           gpu.nvml_compute_mode, gpu.compute_mode)));
  }
  if (const auto& wanted = evidence.policy.compute_mode; wanted && *wanted != gpu.compute_mode) {
    findings.push_back(finding(
        "mode.unexpected",
        fmt::format("The compute mode is {}; the policy expects {}.", gpu.compute_mode, *wanted)));
  }
  assess_treatment(evidence.record, gpu.compute_mode, findings);
  return findings;
}

Findings assess_cycle(const Evidence& evidence) {
  Findings findings;
  for (const char* mode : cycled_modes) assess_treatment(evidence.record, mode, findings);
  const auto afterwards = detail_of<std::string>(evidence.record, "mode_afterwards");
  if (afterwards != evidence.gpu.nvml_compute_mode) {
    findings.push_back(
        finding("mode.not_restored", fmt::format("The compute mode was {}, and is now {}.",
                                                 evidence.gpu.nvml_compute_mode, afterwards)));
  }
  return findings;
}

}  // namespace

Descriptor enforcement() {
  return {.purpose = "The compute mode is the one that the policy expects, and is enforced.",
          .method =
              "Compares NVML's mode with CUDA's and the policy's. Then one process opens the GPU, "
              "and a second process, a second context and a second thread each try to use it too.",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = {.context = false},
          .assess = assess_enforcement,
          .note = [](const Evidence& seen) { return seen.gpu.compute_mode; }};
}

Descriptor cycle() {
  return {.purpose = "Each compute mode is enforced when it is set.",
          .method =
              "Sets DEFAULT, EXCLUSIVE_PROCESS and PROHIBITED, makes the attempts of "
              "compute_mode.enforcement in each, and restores the mode. It needs root.",
          .opt_in = "change-compute-mode",
          .execution = {.worker_context = false, .starts_processes = true},
          .requirements = {.context = false},
          .assess = assess_cycle};
}

}  // namespace gpuvet::compute_mode
