#include "harness/base/json/json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"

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
  const std::string dumped = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  // JSON is printed to terminals too, and the library escapes only ASCII's controls.
  std::string text;
  for (std::string_view rest = dumped; !rest.empty();) {
    const Control control = control_at(rest);
    if (control.size == 0) text += rest.front();
    if (control.size > 0) text += fmt::format("\\u{:04x}", control.code);
    rest.remove_prefix(std::max<std::size_t>(control.size, 1));
  }
  return text;
}

std::string indented_text(const Json& value) {
  std::string text;
  append_indented(value, 0, text);
  return text + '\n';
}

std::string indented_text(const Json& object, const std::string& key, std::size_t count,
                          const std::function<Json(std::size_t)>& element) {
  std::string text = indented_text(object);
  text.resize(text.rfind("\n}"));
  text += ",\n  " + Json(key).dump() + ": [";
  for (std::size_t i = 0; i < count; ++i) {
    text += i == 0 ? "\n    " : ",\n    ";
    append_indented(element(i), 2, text);
  }
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace gpuvet
