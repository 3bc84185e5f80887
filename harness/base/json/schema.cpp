#include "harness/base/json/schema.hpp"

#include <fmt/format.h>
#include <rapidjson/schema.h>
#include <simdjson.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "harness/base/input_error.hpp"
#include "harness/base/json/decode.hpp"
#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

using simdjson::dom::element;

rapidjson::SizeType size_of(std::string_view text) {
  return static_cast<rapidjson::SizeType>(text.size());
}

/// Shows the validator a value, piece by piece. False as soon as it objects.
// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): each is given with its size.
bool validate(element value, rapidjson::SchemaValidator& validator) {
  using simdjson::dom::element_type;
  rapidjson::SizeType count = 0;
  switch (value.type()) {
    case element_type::OBJECT:
      if (!validator.StartObject()) return false;
      for (const auto member : simdjson::dom::object(value)) {
        if (!validator.Key(member.key.data(), size_of(member.key), false) ||
            !validate(member.value, validator))
          return false;
        ++count;
      }
      return validator.EndObject(count);
    case element_type::ARRAY:
      if (!validator.StartArray()) return false;
      for (const element each : simdjson::dom::array(value)) {
        if (!validate(each, validator)) return false;
        ++count;
      }
      return validator.EndArray(count);
    case element_type::STRING: {
      const std::string_view text = value;
      return validator.String(text.data(), size_of(text), false);
    }
    case element_type::BOOL:
      return validator.Bool(value);
    case element_type::NULL_VALUE:
      return validator.Null();
    case element_type::UINT64:
      return validator.Uint64(value);
    default:
      const auto whole = whole_number(value);
      return whole ? validator.Int64(*whole) : validator.Double(value);
  }
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

/// Where a pointer of the validator's leads.
struct Place {
  element value;
  /// As "checks[5].status"; empty for the root.
  std::string path;
  std::string parent_path;
  std::string key;
};

Place follow(element root, const rapidjson::Pointer& pointer) {
  Place place{.value = root};
  for (const auto& token : std::span(pointer.GetTokens(), pointer.GetTokenCount())) {
    place.parent_path = place.path;
    place.key.assign(token.name, token.length);
    const bool in_list = place.value.is_array();
    place.path += in_list ? "[" + place.key + "]" : (place.path.empty() ? "" : ".") + place.key;
    place.value = (in_list ? place.value.at(token.index) : place.value.at_key(place.key)).value();
  }
  return place;
}

Strings keys_of(element schema) {
  Strings keys;
  if (simdjson::dom::object properties; schema["properties"].get(properties) == simdjson::SUCCESS) {
    for (const auto member : properties) keys.emplace_back(member.key);
  }
  std::ranges::sort(keys);
  return keys;
}

std::string unknown_key(const Place& place, element schema) {
  // A user may mean a key one level down: link.width by link_width.
  Strings spellings = keys_of(schema);
  for (const std::string& key : keys_of(schema)) {
    for (const std::string& inner : keys_of(schema["properties"][key]))
      spellings.push_back((key + '.').append(inner));
  }
  return fmt::format(R"({}{}unknown key "{}"; did you mean "{}"? The keys are {})",
                     place.parent_path, place.parent_path.empty() ? "" : ": ", place.key,
                     nearest(place.key, spellings), join(keys_of(schema), ", "));
}

/// The validator says which rule is broken, but not by what, or what would be right.
std::string describe(const Place& place, element schema, const std::string& keyword) {
  if (keyword == "additionalProperties") return unknown_key(place, schema);
  std::string text = place.path.empty() ? "the document" : place.path;
  if (keyword == "required") {
    for (const std::string_view key : json::as_list(schema["required"])) {
      if (place.value[key].error() != simdjson::SUCCESS)
        return fmt::format("{} lacks the key '{}'", text, key);
    }
  }
  if (!place.value.is_object() && !place.value.is_array()) text += " is " + excerpt(place.value);
  const std::map<std::string, const char*> rules{{"type", "of the type"},
                                                 {"enum", "one of"},
                                                 {"minimum", "at least"},
                                                 {"maximum", "at most"},
                                                 {"pattern", "of the pattern"}};
  text += fmt::format(": it must be {} {}", rules.contains(keyword) ? rules.at(keyword) : keyword,
                      simdjson::minify(schema[keyword].value()));
  if (element examples; schema["examples"].get(examples) == simdjson::SUCCESS) {
    text += fmt::format(" (examples: {})", simdjson::minify(examples));
  }
  return text;
}

rapidjson::SchemaDocument compile(std::string_view text) {
  rapidjson::Document source;
  source.Parse(text.data(), text.size());
  return rapidjson::SchemaDocument(source);
}

}  // namespace

struct JsonSchema::Compiled {
  explicit Compiled(std::string_view text) : source(text, "a schema"), schema(compile(text)) {}
  JsonDocument source;
  rapidjson::SchemaDocument schema;
  /// Its regular expressions keep state while they match.
  mutable std::mutex in_use;
};

JsonSchema::JsonSchema(std::string_view text) : compiled_(std::make_unique<Compiled>(text)) {}

JsonSchema::~JsonSchema() = default;

void JsonSchema::require(const JsonDocument& document) const {
  const std::scoped_lock lock(compiled_->in_use);
  rapidjson::SchemaValidator validator(compiled_->schema);
  if (validate(document.root(), validator)) return;
  const element broken =
      follow(compiled_->source.root(), validator.GetInvalidSchemaPointer()).value;
  throw InputError(document.source() + ": " +
                   describe(follow(document.root(), validator.GetInvalidDocumentPointer()), broken,
                            validator.GetInvalidSchemaKeyword()));
}

}  // namespace gpuvet
