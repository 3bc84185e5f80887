#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace gpuvet {

Tool this_tool();

/// With a new id.
Run new_run(std::time_t started);

/// What can be known without the driver's help. Nothing here can block on a GPU.
Facts host_facts();

/// The version in the text of /proc/driver/nvidia/version, or in a library's file name.
std::string first_version_in(std::string_view text);

}  // namespace gpuvet
