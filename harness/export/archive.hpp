#pragma once

#include <map>
#include <string>

namespace gpuvet::exports {

/// Contents by name. With the folder's, a name has at most 99 bytes.
using Files = std::map<std::string, std::string>;

/// The bytes of a .tar.gz that holds the files in one folder.
std::string tar_gz(const std::string& folder, const Files& files);

}  // namespace gpuvet::exports
