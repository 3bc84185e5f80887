#pragma once

#include <set>
#include <string>
#include <string_view>

#include "harness/base/text.hpp"

/// Small binary formats that no library reads. Each takes any bytes, and gives what it can.
namespace gpuvet {

struct DeviceCode {
  /// Compute capabilities, as 90.
  std::set<int> machine_code;
  std::set<int> ptx;
  /// The newest version of PTX among it, as "9.0".
  std::string ptx_version;
};

/// From the section .nv_fatbin.
DeviceCode device_code_in(std::string_view fatbin);

/// The paths that /etc/ld.so.cache has for a library, best first.
Strings cached_paths(std::string_view cache, std::string_view name);

/// Whether a port's ACS sends peer traffic upstream. Nothing if the configuration space is cut
/// short, as it is for anyone but root.
std::optional<bool> acs_redirects(std::string_view configuration);

}  // namespace gpuvet
