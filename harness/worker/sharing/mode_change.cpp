#include "harness/worker/sharing/mode_change.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

#include "harness/model/result/channel.hpp"
#include "harness/worker/device/stopped.hpp"

namespace gpuvet {
namespace {

constexpr const char* journal_prefix = "compute-mode-";

/// Only root can write there, and a reboot clears it, as it clears the mode.
std::string state_folder() {
  const std::string chosen = variable("GPUVET_STATE_FOLDER");
  return chosen.empty() ? "/run/gpuvet" : chosen;
}

/// The journal stays if that fails, for the next run to try again.
bool restore(const Nvml& library, const std::string& journal, const std::string& bus_id) {
  const nvml::Device device = library.device(bus_id);
  const std::string mode = read_system_file(journal);
  // An empty journal's guardian died before anything was changed.
  const bool restored = mode.empty() || library.compute_mode(device) == mode ||
                        library.set_compute_mode(device, mode) == nvml::success;
  return restored && unlink(journal.c_str()) == 0;
}

[[noreturn]] void refuse(std::string evidence) {
  throw Stopped({.code = "mode.cannot_change",
                 .summary = "The compute mode cannot be changed.",
                 .evidence = {std::move(evidence)}});
}

}  // namespace

ModeChange::ModeChange(const Gpu& gpu) : device_(nvml_.device(gpu.pci_bus_id)) {
  guardian_.send(gpu.pci_bus_id + "\n");
  if (std::string problem = guardian_.receive(); !problem.empty()) refuse(std::move(problem));
}

void ModeChange::set(const std::string& mode) const {
  if (const int code = nvml_.set_compute_mode(device_, mode); code != nvml::success) {
    refuse(fmt::format("setting {}: NVML returned {}", mode, code));
  }
}

void guard_mode() {
  ignore_interrupts();
  Connection parent = channel::from_parent();
  const auto bus_id = parent.await_line();
  if (!bus_id) return;
  const Nvml library;
  const std::string mode = library.compute_mode(library.device(*bus_id));
  if (mode.empty()) {
    write_all(channel_descriptor, "NVML does not show the mode\n");
    return;
  }
  mkdir(state_folder().c_str(), 0755);
  const std::string path = state_folder() + "/" + journal_prefix + *bus_id;
  // Exclusive: a journal that is there already holds the true first mode.
  const FileDescriptor journal(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!journal || flock(journal.get(), LOCK_EX) != 0 || !write_all(journal.get(), mode)) {
    write_all(channel_descriptor, fmt::format("{}: {}\n", path, system_error_text()));
    return;
  }
  write_all(channel_descriptor, "\n");
  while (parent.await_line()) {
  }
  restore(library, path, *bus_id);
}

Strings restore_abandoned_modes(const Nvml& library) {
  Strings restored;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(state_folder(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(journal_prefix)) continue;
    const FileDescriptor journal(open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
    if (!journal || flock(journal.get(), LOCK_EX | LOCK_NB) != 0) continue;
    const std::string bus_id = name.substr(std::string_view(journal_prefix).size());
    const std::string mode = read_system_file(entry.path());
    restored.push_back(fmt::format(
        "{} the compute mode of {} to {}",
        restore(library, entry.path(), bus_id) ? "restored" : "could not restore, without root,",
        bus_id, mode));
  }
  return restored;
}

}  // namespace gpuvet
