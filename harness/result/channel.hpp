#pragma once

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>

#include "harness/result/codec.hpp"
#include "harness/result/messages.hpp"
#include "harness/util/files.hpp"

/// A child's end of the channel.
namespace gpuvet::channel {

/// Nothing once the supervisor has closed its end.
inline std::optional<std::string> receive() {
  std::string line;
  for (char byte = 0;;) {
    const auto count = read(channel_descriptor, &byte, 1);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    if (byte == '\n') return line;
    line += byte;
  }
}

/// With no one left to hear it, there is no reason to go on.
void send(const auto& message) {
  if (!write_all(channel_descriptor, to_json_line(message))) _exit(1);
}

}  // namespace gpuvet::channel
