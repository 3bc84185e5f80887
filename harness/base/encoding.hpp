#pragma once

#include <string>
#include <string_view>

namespace gpuvet {

/// A user's text in whichever encoding libmagic finds, as UTF-8 without a byte-order mark. Bytes
/// that are no text stay as they are. Throws InputError, starting with `source`.
std::string as_utf8(std::string_view bytes, const std::string& source);

}  // namespace gpuvet
