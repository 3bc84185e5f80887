#pragma once

#include <string>
#include <string_view>

/// JSON as text, without the parser.
namespace gpuvet {

/// Larger JSON is refused before it is parsed. A result of sixteen GPUs has 3 MiB.
inline constexpr std::size_t most_json_bytes = std::size_t{32} << 20U;
/// Of one object, and objects in one list. The parser takes quadratic time over them.
inline constexpr std::size_t most_json_members = 10000;
/// Copying and printing recurse, so the depth is bounded where a document comes in.
inline constexpr int deepest_json_nesting = 64;

/// The object that has `key` and starts a line, in UTF-8, without the log lines around it. Lines
/// keep their numbers. Without such an object the text is returned whole. Throws InputError,
/// starting with `source`, if there are two, of which one would be dropped unseen.
std::string json_among_lines(std::string_view text, const std::string& key,
                             const std::string& source);

}  // namespace gpuvet
