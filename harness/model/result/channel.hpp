#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "harness/base/files.hpp"
#include "harness/base/process/connection.hpp"
#include "harness/base/process/spawn.hpp"
#include "harness/model/result/codec.hpp"

/// A child's end of the channel to its parent.
namespace gpuvet::channel {

/// What the parent sends. A process makes one, since it holds what was read ahead.
inline Connection from_parent() {
  return Connection(FileDescriptor(fcntl(channel_descriptor, F_DUPFD_CLOEXEC, 0)));
}

/// With no one left to hear it, there is no reason to go on.
void send(const auto& message) {
  if (!write_all(channel_descriptor, to_json_line(message))) _exit(1);
}

}  // namespace gpuvet::channel
