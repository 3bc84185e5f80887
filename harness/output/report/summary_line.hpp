#pragma once

#include <string>

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// One line of at most 80 bytes, without a newline, and without the bar at which Nagios splits.
std::string as_summary_line(const std::string& text);

/// The verdict, and the code, the place and the words of its gravest cause.
std::string summary_line(const Result& result);

}  // namespace gpuvet
