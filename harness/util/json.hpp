#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace gpuvet {

using Json = nlohmann::ordered_json;

/// Parses JSON with comments, in UTF-8 or UTF-16. Throws InputError, starting with `source`, for
/// bad syntax and for a key given twice, of which one would be dropped unseen.
Json parse_json(std::string_view text, const std::string& source);

/// One line. Invalid UTF-8, as in a process name, is replaced.
std::string compact_text(const Json& value);

/// Indented, with each list of numbers on one line, and a final newline.
std::string indented_text(const Json& value);

}  // namespace gpuvet
