#pragma once

#include <string>
#include <string_view>

namespace gpuvet {

/// "0000:3b:00.0", from nvidia-smi's 00000000:3B:00.0, lspci's 3b:00.0 or an Xid's 0000:3b:00.
/// Empty for anything else.
std::string sysfs_bus_id(std::string_view text);

/// The first bus id with a domain in a message; empty if it has none.
std::string first_bus_id_in(std::string_view text);

}  // namespace gpuvet
