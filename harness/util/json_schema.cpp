#include "harness/util/json_schema.hpp"

#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "harness/util/input_error.hpp"
#include "harness/util/text.hpp"

namespace gpuvet {
namespace {

/// The validator's adapter takes only the unordered type.
using PlainJson = nlohmann::json;

Strings keys_of(const PlainJson& object) {
  Strings keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

/// The names by which a user may mean a key of this object: its own keys, and those one level
/// down (link.width for link_width).
Strings spellings(const PlainJson& properties) {
  Strings names = keys_of(properties);
  for (const auto& item : properties.items()) {
    for (const auto& inner : keys_of(item.value().value("properties", PlainJson::object()))) {
      names.push_back(item.key() + "." + inner);
    }
  }
  return names;
}

void require_known_keys(const PlainJson& value, const PlainJson& schema, const std::string& place) {
  if (value.is_array() && schema.contains("items")) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      require_known_keys(value[i], schema["items"], fmt::format("{} [{}]", place, i));
    }
  }
  if (!value.is_object() || schema.value("additionalProperties", PlainJson()) != false) return;
  const PlainJson& properties = schema["properties"];
  for (const auto& item : value.items()) {
    if (!properties.contains(item.key())) {
      throw InputError(fmt::format(R"({}: unknown key "{}"; did you mean "{}"? The keys are {})",
                                   place, item.key(), nearest(item.key(), spellings(properties)),
                                   join(keys_of(properties), ", ")));
    }
    require_known_keys(item.value(), properties[item.key()], place + ": " + item.key());
  }
}

/// The validator says that a value is wrong, but not what it is or what would be right.
std::string describe(const valijson::ValidationResults::Error& error, const PlainJson& document,
                     const PlainJson& root_schema) {
  std::string place;
  const PlainJson* value = &document;
  PlainJson schema = root_schema;
  for (std::size_t i = 1; i < error.context.size(); ++i) {
    const std::string step = error.context[i].substr(1, error.context[i].size() - 2);
    if (value->is_array()) {
      place += error.context[i];
      value = &value->at(std::stoul(step));
      schema = schema.value("items", PlainJson::object());
    } else if (value->contains(step)) {
      place += (place.empty() ? "" : ".") + step;
      value = &value->at(step);
      schema = schema.value("properties", PlainJson::object()).value(step, PlainJson::object());
    }
    if (schema.contains("$ref")) {
      schema = root_schema.at(PlainJson::json_pointer(schema["$ref"].get<std::string>().substr(1)));
    }
  }
  std::string text = place.empty() ? "the document" : place;
  if (value->is_primitive()) text += " is " + value->dump().substr(0, 60);
  text += ": " + error.description;
  for (const char* hint : {"type", "enum", "examples"}) {
    if (schema.contains(hint) && !(value->is_object() && schema[hint] == "object")) {
      text += fmt::format(" ({}: {})", hint, schema[hint].dump());
    }
  }
  return text;
}

}  // namespace

void require_schema(const Json& document, std::string_view schema_text, const std::string& source) {
  const auto schema_json = PlainJson::parse(schema_text);
  const auto plain = PlainJson::parse(compact_text(document), [](int, auto, PlainJson& value) {
    if (is_whole_float(value)) value = value.get<std::int64_t>();
    return true;
  });
  require_known_keys(plain, schema_json, source);

  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(Adapter(schema_json), schema);
  valijson::ValidationResults results;
  if (valijson::Validator().validate(schema, Adapter(plain), &results)) return;
  // The first error is the innermost; the rest only trace the way out.
  throw InputError(source + ": " + describe(*results.begin(), plain, schema_json));
}

}  // namespace gpuvet
