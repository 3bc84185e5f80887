#pragma once

#include <string>
#include <string_view>

namespace gpuvet {

/// The contents of xz, zstd or gzip data, as far as they can be had. Empty for anything else.
std::string decompressed(std::string_view packed);

}  // namespace gpuvet
