#pragma once

#include <simdjson.h>

#include <array>
#include <utility>
#include <vector>

#include "harness/base/input_error.hpp"
#include "harness/base/json/document.hpp"
#include "harness/base/json/fields.hpp"

namespace gpuvet::json {

using simdjson::dom::element;

/// All throw InputError, which names the keys that lead to the wrong value.
[[noreturn]] void refuse(const char* expected, element found);
void decode(element json, bool& value);
void decode(element json, int& value);
void decode(element json, std::int64_t& value);
void decode(element json, std::uint32_t& value);
void decode(element json, std::uint64_t& value);
void decode(element json, double& value);
void decode(element json, std::string& value);
void decode(element json, RawJson& value);
void decode(element json, Value& value);
template <class T>
void decode(element json, T& value);

simdjson::dom::array as_list(element json);
simdjson::dom::object as_object(element json);

/// Is offered each field of a struct in turn. Members in the usual order need no search.
class Reader {
 public:
  explicit Reader(element json) : object_(as_object(json)), next_(object_.begin()) {}

  void operator()(std::string_view key, auto& value, IfAny /*unused*/ = {}) {
    if (element found; take(key, found)) decode(found, value);
  }

  void keep_the_rest(UnknownKeys& unknown) const;
  /// Throws it again, under the key that was being read.
  [[noreturn]] void pass_on(const InputError& error) const;

 private:
  bool take(std::string_view key, element& found);

  simdjson::dom::object object_;
  simdjson::dom::object::iterator next_;
  /// The fields' names, which are literals.
  std::array<const char*, 64> taken_{};
  std::size_t count_ = 0;
};

template <class T>
void decode(element json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    std::string_view name;
    const auto named = json.get(name) == simdjson::SUCCESS ? from_name<T>(name) : std::nullopt;
    if (!named) refuse("a known name", json);
    value = *named;
  } else if constexpr (is_a<T, std::optional>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    const simdjson::dom::array list = as_list(json);
    // A wrong entry can take two bytes of text, where a record takes a thousand of memory.
    value.reserve(std::min<std::size_t>(list.size(), 1024));
    for (const element each : list) decode(each, value.emplace_back());
  } else if constexpr (is_a<T, std::map>) {
    for (const auto member : as_object(json)) decode(member.value, value[std::string(member.key)]);
  } else {
    Reader reader(json);
    try {
      fields(reader, value);
    } catch (const InputError& error) {
      reader.pass_on(error);
    }
    reader.keep_the_rest(value.unknown);
  }
}

}  // namespace gpuvet::json
