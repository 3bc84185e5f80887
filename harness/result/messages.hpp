#pragma once

#include <string>

#include "harness/result/result.hpp"

/// What the supervisor and a worker say to each other, one JSON object a line.
///
///   gpuvet-worker probe     sends Facts again after each step, until ProbeStep::done, and
///                           once more, with the GPUs' health read again, for each line it gets
///   gpuvet-worker look      the same, but it tidies nothing up
///   gpuvet-worker measure   answers each Request with a Reply
///
/// All end when the supervisor closes the channel.
namespace gpuvet {

/// A socket of its own, because drivers and libraries print to the standard streams.
inline constexpr int channel_descriptor = 3;

struct Request {
  std::string check;
  Level level = Level::standard;
  Gpu gpu;
  /// How long one wait for the GPU may last before it is called a hang.
  double hang_seconds = 0;
  UnknownKeys unknown;
};

struct Reply {
  Record record;
  /// False after an error that may have poisoned the process.
  bool reusable = false;
  UnknownKeys unknown;
};

}  // namespace gpuvet
