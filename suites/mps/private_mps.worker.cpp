#include "suites/mps/private_mps.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "harness/worker/probe/nvml.hpp"

namespace gpuvet::mps {
namespace {

/// Nothing is ever sent to that daemon's control socket.
bool site_daemon_serves(Context& context) {
  const Nvml library;
  const auto processes = library.processes(library.device(context.gpu().pci_bus_id));
  if (std::ranges::any_of(processes, is_mps_server)) return true;
  // A daemon starts its server only for a client, and a dead one leaves its socket behind. So
  // where there is a socket, an ordinary process shows which it is.
  const std::string chosen = variable("CUDA_MPS_PIPE_DIRECTORY");
  std::error_code ignored;
  return std::filesystem::exists((chosen.empty() ? "/tmp/nvidia-mps" : chosen) + "/control",
                                 ignored) &&
         Participant(context, current_environment()).finish().mps_client;
}

}  // namespace

std::string usable_program(Context& context) {
  if (site_daemon_serves(context)) {
    throw Stopped(
        {.code = "mps.site_daemon", .summary = "The site's own MPS daemon serves this GPU."});
  }
  std::string program = MpsDaemon::find_program();
  if (!program.empty()) return program;
  throw Stopped(
      {.code = "mps.missing",
       .summary = "No nvidia-cuda-mps-control (package nvidia-compute-utils or nvidia-cuda-mps)."});
}

void require_attached(const MpsDaemon& daemon, Participants& group) {
  for (std::size_t i = 0; i < group.openings().size(); ++i) {
    if (group.openings()[i].mps_client || daemon.lists_client(group.at(i).pid())) continue;
    throw Stopped({.code = "mps.not_attached",
                   .summary = "A client ran without MPS.",
                   .evidence = {"neither CUDA nor the daemon's list of clients shows it"}});
  }
}

}  // namespace gpuvet::mps
