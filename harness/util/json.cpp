#include "harness/util/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/text.hpp"

namespace gpuvet {
namespace {

/// Copying and printing recurse, so the depth is bounded where a document comes in.
constexpr int deepest_nesting = 64;

void append_indented(const Json& value, std::size_t depth, std::string& text) {
  const bool numbers =
      value.is_array() && std::ranges::all_of(value, [](const Json& e) { return e.is_number(); });
  if (!value.is_structured() || value.empty() || numbers) {
    text += compact_text(value);
    return;
  }
  text += value.is_object() ? '{' : '[';
  const char* separator = "\n";
  for (const auto& item : value.items()) {
    text += std::exchange(separator, ",\n");
    text.append(2 * (depth + 1), ' ');
    if (value.is_object()) text += compact_text(item.key()) + ": ";
    append_indented(item.value(), depth + 1, text);
  }
  text += '\n';
  text.append(2 * depth, ' ');
  text += value.is_object() ? '}' : ']';
}

}  // namespace

Json parse_json(std::string_view text, const std::string& source) {
  const std::string utf8 = as_utf8(text, source);
  if (trim(utf8).empty()) throw InputError(source + ": is empty");
  // The parser would take a NUL for the end, and drop what follows.
  if (utf8.find('\0') != std::string::npos) {
    throw InputError(source + ": not JSON text: it holds a NUL byte; save it as UTF-8");
  }
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_nesting) throw InputError(source + ": is nested too deeply");
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key &&
        !open_objects.back().insert(parsed.get<std::string>()).second) {
      throw InputError(fmt::format("{}: the key {} is given twice", source, compact_text(parsed)));
    }
    return true;
  };
  try {
    return Json::parse(utf8, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw InputError(
        fmt::format("{}: not valid JSON: {}", source, message.substr(message.find("] ") + 2, 300)));
  }
}

std::string compact_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented_text(const Json& value) {
  std::string text;
  append_indented(value, 0, text);
  return text + '\n';
}

}  // namespace gpuvet
