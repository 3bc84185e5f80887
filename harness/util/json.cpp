#include "harness/util/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/json_text.hpp"
#include "harness/util/text.hpp"

namespace gpuvet {
namespace {

/// Watches a document as it is parsed, for what the parser lets through.
class Limits {
 public:
  explicit Limits(std::string source) : source_(std::move(source)) {}

  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > deepest_json_nesting) {
      refuse(fmt::format("is nested too deeply; the limit is {}", deepest_json_nesting));
    }
    if (event == Event::object_end || event == Event::array_end) open_.pop_back();
    if (event == Event::key && !open_.back().keys.insert(parsed.get<std::string>()).second) {
      refuse(fmt::format("the key {} is given twice", compact_text(parsed)));
    }
    if (event != Event::key && event != Event::object_start && event != Event::array_start) {
      return true;
    }
    if (!open_.empty() && (event == Event::key ? open_.back().keys.size()
                                               : ++open_.back().children) > most_json_members) {
      refuse(fmt::format("has an object or a list of over {} entries", most_json_members));
    }
    if (event != Event::key) open_.emplace_back();
    return true;
  }

 private:
  struct Container {
    std::set<std::string> keys;
    std::size_t children = 0;
  };

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(source_ + ": " + cause);
  }

  std::string source_;
  std::vector<Container> open_;
};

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
  if (text.size() > most_json_bytes) {
    throw InputError(
        fmt::format("{}: larger than {}, the limit for JSON", source, bytes_text(most_json_bytes)));
  }
  const std::string utf8 = as_utf8(text, source);
  if (trim(utf8).empty()) throw InputError(source + ": is empty");
  // The parser would take a NUL for the end, and drop what follows.
  if (utf8.find('\0') != std::string::npos) {
    throw InputError(source + ": not JSON text: it holds a NUL byte; save it as UTF-8");
  }
  try {
    return Json::parse(utf8, Limits(source), /*allow_exceptions=*/true, /*ignore_comments=*/true);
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
