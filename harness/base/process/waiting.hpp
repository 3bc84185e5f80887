#pragma once

#include <functional>
#include <vector>

#include "harness/base/file_descriptor.hpp"

namespace gpuvet {

using Descriptors = std::vector<const FileDescriptor*>;

/// Long enough to cost nothing, and short enough for what no descriptor announces.
inline constexpr int tick_ms = 20;

/// Whether one of them can be read, or has ended, within that time. Negative is no limit.
bool await_readable(const Descriptors& descriptors, int milliseconds);

/// Whether `holds` becomes true in that time. It is asked again when one of `wake_on` can be read,
/// and every few milliseconds.
bool within(double seconds, const std::function<bool()>& holds, const Descriptors& wake_on = {});

}  // namespace gpuvet
