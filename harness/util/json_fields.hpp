#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/util/enum_names.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/json.hpp"
#include "harness/util/json_value.hpp"

/// Maps structs to JSON and back from one list of their fields. A struct takes part by having
/// an `unknown` member and, in its own namespace, `void fields(auto& field, Struct& value)`.
namespace gpuvet::json_fields {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
Json encode(const T& value);
template <class T>
void decode(const Json& json, T& value);

/// Marks a field that is left out while it is empty, false or zero.
struct IfAny {};

struct Writer {
  Json object = Json::object();

  template <class T>
  void operator()(const char* key, const T& value) {
    if constexpr (is_a<T, std::optional>) {
      if (value) object[key] = encode(*value);
    } else {
      object[key] = encode(value);
    }
  }
  template <class T>
  void operator()(const char* key, const T& value, IfAny /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (value != T{}) (*this)(key, value);
    } else {
      if (!value.empty()) (*this)(key, value);
    }
  }
};

struct Reader {
  const Json* object = nullptr;
  std::set<std::string> known;

  void operator()(const char* key, auto& value, IfAny /*unused*/ = {}) {
    known.insert(key);
    const auto found = object->find(key);
    if (found == object->end()) return;
    try {
      decode(*found, value);
    } catch (const InputError& error) {
      throw InputError(std::string(key) + ": " + error.what());
    }
  }
};

inline void expect(bool holds, const char* kind, const Json& found) {
  if (!holds) {
    throw InputError(std::string("expected ") + kind + ", found " +
                     compact_text(found).substr(0, 60));
  }
}

template <class T>
Json encode(const T& value) {
  if constexpr (std::is_same_v<T, RawJson>) {
    return Json::parse(value.text);
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::visit([](const auto& held) { return encode(held); }, value);
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (is_a<T, std::vector>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else if constexpr (is_a<T, std::map>) {
    Json object = Json::object();
    for (const auto& [key, element] : value) object[key] = encode(element);
    return object;
  } else if constexpr (requires { value.unknown; }) {
    Writer writer;
    // One list of fields serves both ways, so it takes a mutable struct; Writer only reads.
    fields(writer, const_cast<T&>(value));
    for (const auto& [key, raw] : value.unknown) writer.object[key] = encode(raw);
    return std::move(writer.object);
  } else {
    return value;
  }
}

inline Value decode_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number() && json.get<double>() < 9e18) return json.get<std::int64_t>();
  if (json.is_string()) return json.get<std::string>();
  return RawJson{compact_text(json)};
}

template <class T>
void decode_scalar(const Json& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto named = json.is_string() ? from_name<T>(json.get<std::string>()) : std::nullopt;
    expect(named.has_value(), "a known name", json);
    value = named.value_or(T{});
  } else if constexpr (std::is_floating_point_v<T>) {
    // JSON has no NaN; it is written as null.
    expect(json.is_number() || json.is_null(), "a number", json);
    value = json.is_null() ? std::numeric_limits<T>::quiet_NaN() : json.get<T>();
  } else {
    if constexpr (std::is_same_v<T, bool>) {
      expect(json.is_boolean(), "true or false", json);
    } else if constexpr (std::is_integral_v<T>) {
      if (is_whole_float(json)) return decode_scalar(Json(json.get<std::int64_t>()), value);
      expect(json.is_number_integer() && Json(json.get<T>()).dump() == json.dump(),
             "a whole number in range", json);
    } else {
      expect(json.is_string(), "text", json);
    }
    value = json.get<T>();
  }
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, RawJson>) {
    value.text = compact_text(json);
  } else if constexpr (std::is_same_v<T, Value>) {
    value = decode_value(json);
  } else if constexpr (is_a<T, std::optional>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    expect(json.is_array(), "a list", json);
    for (const Json& element : json) decode(element, value.emplace_back());
  } else if constexpr (is_a<T, std::map>) {
    expect(json.is_object(), "an object", json);
    for (const auto& item : json.items()) decode(item.value(), value[item.key()]);
  } else if constexpr (requires { value.unknown; }) {
    expect(json.is_object(), "an object", json);
    Reader reader{.object = &json};
    fields(reader, value);
    for (const auto& item : json.items()) {
      if (!reader.known.contains(item.key())) decode(item.value(), value.unknown[item.key()]);
    }
  } else {
    decode_scalar(json, value);
  }
}

/// Throws InputError, starting with `source` and the keys that lead to the wrong value.
template <class T>
T decoded(const Json& json, const std::string& source) {
  T value{};
  try {
    decode(json, value);
  } catch (const InputError& error) {
    throw InputError(source + ": " + error.what());
  }
  return value;
}

}  // namespace gpuvet::json_fields

namespace gpuvet {
inline constexpr json_fields::IfAny if_any;
}  // namespace gpuvet
