#include "harness/base/json/json.hpp"

#include <algorithm>

namespace gpuvet {
namespace {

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

std::string compact_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented_text(const Json& value) {
  std::string text;
  append_indented(value, 0, text);
  return text + '\n';
}

}  // namespace gpuvet
