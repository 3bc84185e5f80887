#include <fmt/format.h>

#include "suites/catalogue.hpp"

#ifdef GPUVET_WORKER
#include "harness/sharing/mode_change.hpp"
#include "harness/sharing/participant.hpp"
#endif

/// What each attempt was answered is stored as a detail, "MODE.ATTEMPT", with CUDA's code.
namespace gpuvet::compute_mode {
namespace {

constexpr std::array cycled_modes{"default", "exclusive_process", "prohibited"};

#ifdef GPUVET_WORKER
void try_to_share(Context& context, const std::string& mode) {
  const auto note = [&](const char* attempt, const Report& report) {
    context.detail(mode + "." + attempt, std::int64_t{report.code});
    return report.code == 0;
  };
  const Order brief{.action = Action::work, .duration_ns = 100'000};
  Participant first(context, current_environment());
  const Report opened = first.finish();
  context.detail(mode + ".mps_client", opened.mps_client);
  if (!note("first_process", opened)) return;
  // A process that cannot be seen may hold an exclusive GPU, or be working on a shared one.
  if (const auto busy = sharing({.time_lost_percent = opened.time_lost_percent}))
    throw Stopped(*busy);
  Participant second(context, current_environment());
  first.ask(brief);
  note("second_thread", first.ask({.action = Action::second_thread}));
  note("second_context", first.ask({.action = Action::second_context}));
  if (note("second_process", second.finish())) second.ask(brief);
  first.release();
}

void measure_enforcement(Context& context) {
  try_to_share(context, context.gpu().compute_mode);
}

void measure_cycle(Context& context) {
  {
    const ModeChange change(context.gpu());
    for (const char* mode : cycled_modes) {
      change.set(mode);
      try_to_share(context, mode);
    }
  }
  const Nvml library;
  context.detail("mode_afterwards", library.compute_mode(library.device(context.gpu().pci_bus_id)));
}
#endif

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
      findings.push_back(finding("figure.missing", "An attempt was not recorded.", {key}));
      return;
    }
    const auto code = detail_of<std::int64_t>(record, key);
    const bool allowed = should_work(mode, attempt, detail_of<bool>(record, mode + ".mps_client"));
    const bool is_first = std::string_view(attempt) == "first_process";
    // Such as too little memory, or a GPU that someone else holds: neither speaks of the mode.
    if (allowed && code != 0 && (is_first || !is_refusal(code))) {
      findings.push_back(finding("gpu.unavailable", "The GPU refuses a new context.",
                                 {fmt::format("{}: error {}", key, code)}));
      return;
    }
    if (allowed != (code == 0)) {
      wrong.push_back(code == 0 ? key + ": allowed"
                                : fmt::format("{}: refused with {}", key, code));
    }
    if (is_first && code != 0) break;
  }
  if (wrong.empty()) return;
  findings.push_back(
      finding("mode.not_enforced", "The GPU does not act as its compute mode says.", wrong));
}

Findings assess_enforcement(const Evidence& evidence) {
  const Gpu& gpu = evidence.gpu;
  Findings findings;
  if (!gpu.nvml_compute_mode.empty() && gpu.nvml_compute_mode != gpu.compute_mode) {
    findings.push_back(finding(
        "mode.disagrees",
        fmt::format("NVML says {}, and CUDA says {}.", gpu.nvml_compute_mode, gpu.compute_mode)));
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
  return {.purpose = "The compute mode is the site's, and is what really happens.",
          .method =
              "Compares NVML's mode with CUDA's and the policy's. Then a process opens the GPU, "
              "and a second process, a second context and a second thread try to.",
          .kind = Kind::in_processes,
          .requirements = {.context = false},
          .assess = assess_enforcement,
          .note = [](const Evidence& seen) { return seen.gpu.compute_mode; },
          .measure = GPUVET_MEASURE(measure_enforcement)};
}

Descriptor cycle() {
  return {.purpose = "Each compute mode is enforced when it is set.",
          .method =
              "Sets DEFAULT, EXCLUSIVE_PROCESS and PROHIBITED, makes the attempts of "
              "compute_mode.enforcement in each, and restores the mode. It needs root.",
          .opt_in = "change-compute-mode",
          .kind = Kind::in_processes,
          .requirements = {.context = false},
          .assess = assess_cycle,
          .measure = GPUVET_MEASURE(measure_cycle)};
}

}  // namespace gpuvet::compute_mode
