#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace gpuvet {

/// For writing. JsonDocument reads.
using Json = nlohmann::ordered_json;

/// One line. Invalid UTF-8, as in a process name, is replaced.
std::string compact_text(const Json& value);

/// Indented, with each list of numbers on one line, and a final newline.
std::string indented_text(const Json& value);
/// An object that has members, and a last one: a list too large to hold as a whole, except as text.
std::string indented_text(const Json& object, const std::string& key, std::size_t count,
                          const std::function<Json(std::size_t)>& element);

}  // namespace gpuvet
