#include "harness/base/json/document.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "harness/base/encoding.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/json/json.hpp"
#include "harness/base/json/json_text.hpp"
#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

using simdjson::dom::element;

void require_depth(int depth) {
  if (depth <= deepest_json_nesting) return;
  throw InputError(fmt::format("is nested too deeply; the limit is {}", deepest_json_nesting));
}

void require_members(std::size_t count) {
  if (count <= most_json_members) return;
  throw InputError(fmt::format("has an object or a list of over {} entries", most_json_members));
}

/// Looks for what the parser lets through. `keys` is room to work in.
void require_limits(element value, int depth, std::vector<std::string_view>& keys) {
  require_depth(depth);
  if (simdjson::dom::array list; value.get(list) == simdjson::SUCCESS) {
    for (std::size_t containers = 0; const element each : list) {
      if (!each.is_object() && !each.is_array()) continue;
      require_members(++containers);
      require_limits(each, depth + 1, keys);
    }
  } else if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
    require_members(object.size());
    keys.clear();
    for (const auto member : object) keys.push_back(member.key);
    std::ranges::sort(keys, {}, [](std::string_view key) { return std::pair(key.size(), key); });
    if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end()) {
      throw InputError(fmt::format("the key {} is given twice", compact_text(*twice)));
    }
    for (const auto member : object) {
      if (member.value.is_object() || member.value.is_array())
        require_limits(member.value, depth + 1, keys);
    }
  }
}

/// simdjson does not say where, so the library that writes our JSON is asked for the line.
std::string syntax_error(const std::string& text, simdjson::error_code code) {
  if (trim(text).empty()) return "is empty";
  if (text.find('\0') != std::string::npos)
    return "not JSON text: it holds a NUL byte; save it as UTF-8";
  std::string cause = simdjson::error_message(code);
  try {
    std::ignore = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      require_depth(depth);
      return false;
    });
  } catch (const Json::exception& error) {
    cause = error.what();
    cause = cause.substr(cause.find("] ") + 2, 300);
  } catch (const InputError& error) {
    return error.what();
  }
  return "not valid JSON: " + cause;
}

}  // namespace

struct JsonDocument::Parser {
  simdjson::dom::parser parser;
  element root;

  simdjson::error_code parse(std::string_view text) {
    return parser.parse(text.data(), text.size()).get(root);
  }
};

JsonDocument::JsonDocument(std::string_view text, std::string source, const std::string& key)
    : parser_(std::make_unique<Parser>()), source_(std::move(source)) {
  if (text.size() > most_json_bytes) {
    throw InputError(fmt::format("{}: larger than {}, the limit for JSON", source_,
                                 bytes_text(most_json_bytes)));
  }
  if (text.empty() || parser_->parse(text) != simdjson::SUCCESS || !(key.empty() || has(key))) {
    std::string plain = as_utf8(text, source_);
    if (!key.empty()) plain = json_among_lines(std::move(plain), key, source_);
    plain = without_comments(std::move(plain));
    if (const auto code = parser_->parse(plain); code != simdjson::SUCCESS) {
      throw InputError(source_ + ": " + syntax_error(plain, code));
    }
  }
  try {
    std::vector<std::string_view> keys;
    require_limits(root(), 0, keys);
  } catch (const InputError& error) {
    throw InputError(source_ + ": " + error.what());
  }
}

JsonDocument::~JsonDocument() = default;

element JsonDocument::root() const {
  return parser_->root;
}

bool JsonDocument::has(std::string_view key) const {
  return root().at_key(key).error() == simdjson::SUCCESS;
}

std::optional<std::string> JsonDocument::text_at(std::string_view key) const {
  std::string_view text;
  if (root().at_key(key).get(text) != simdjson::SUCCESS) return std::nullopt;
  return std::string(text);
}

std::optional<std::int64_t> whole_number(element value) {
  if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS) return whole;
  double number = 0;
  if (value.get(number) != simdjson::SUCCESS || !(std::abs(number) < 0x1p53) ||
      number != std::trunc(number))
    return std::nullopt;
  return static_cast<std::int64_t>(number);
}

std::string excerpt(element value) {
  return simdjson::minify(value).substr(0, 60);
}

}  // namespace gpuvet
