#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace gpuvet {

/// For writing. JsonDocument reads.
using Json = nlohmann::ordered_json;

/// One line. Invalid UTF-8, as in a process name, is replaced.
std::string compact_text(const Json& value);

/// Indented, with each list of numbers on one line, and a final newline.
std::string indented_text(const Json& value);

}  // namespace gpuvet
