#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <string>
#include <string_view>

namespace gpuvet {

using Json = nlohmann::ordered_json;

/// Parses JSON with comments, in UTF-8 or UTF-16. Throws InputError, starting with `source`, for
/// bad syntax and for a key given twice, of which one would be dropped unseen.
Json parse_json(std::string_view text, const std::string& source);

/// Such as 8.0, which some tools write for 8, and which JSON Schema counts as an integer.
bool is_whole_float(const auto& value) {
  if (!value.is_number_float()) return false;
  const auto number = value.template get<double>();
  return std::abs(number) < 0x1p53 && number == std::trunc(number);
}

/// One line. Invalid UTF-8, as in a process name, is replaced.
std::string compact_text(const Json& value);

/// Indented, with each list of numbers on one line, and a final newline.
std::string indented_text(const Json& value);

}  // namespace gpuvet
