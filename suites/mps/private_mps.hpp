#pragma once

#include "harness/worker/sharing/mps_daemon.hpp"
#include "suites/sharing/experiments.hpp"

namespace gpuvet::mps {

/// The control program's path. Throws Stopped if there is none, or if the site's own daemon
/// serves this GPU. Call it before anything else is measured.
std::string usable_program(Context& context);

/// A client that finds no daemon silently runs without, so this throws Stopped unless the driver
/// or the daemon says that each member is a client.
void require_attached(const MpsDaemon& daemon, Participants& group);

}  // namespace gpuvet::mps
