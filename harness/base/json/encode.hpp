#pragma once

#include <vector>

#include "harness/base/json/fields.hpp"
#include "harness/base/json/json.hpp"

namespace gpuvet::json {

template <class T>
Json encode(const T& value);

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

}  // namespace gpuvet::json
