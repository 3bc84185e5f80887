#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gpuvet {

/// Contents by name.
using Files = std::map<std::string, std::string>;

/// The bytes of a .tar.gz that holds the files in one folder. Those named *.sh can be run.
std::string tar_gz(const std::string& folder, const Files& files);

/// The contents of xz, zstd or gzip data, as far as they can be had. Empty for anything else.
std::string decompressed(std::string_view packed);

}  // namespace gpuvet
