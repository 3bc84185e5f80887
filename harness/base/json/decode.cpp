#include "harness/base/json/decode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <span>

namespace gpuvet::json {
namespace {

template <class T>
void decode_whole(element json, T& value) {
  const auto whole = whole_number(json);
  if (!whole || !std::in_range<T>(*whole)) refuse("a whole number in range", json);
  value = static_cast<T>(*whole);
}

template <class T>
T as(const char* expected, element json) {
  T value{};
  if (json.get(value) != simdjson::SUCCESS) refuse(expected, json);
  return value;
}

}  // namespace

void refuse(const char* expected, element found) {
  throw InputError(fmt::format("expected {}, found {}", expected, excerpt(found)));
}

simdjson::dom::array as_list(element json) {
  return as<simdjson::dom::array>("a list", json);
}

simdjson::dom::object as_object(element json) {
  return as<simdjson::dom::object>("an object", json);
}

void decode(element json, bool& value) {
  value = as<bool>("true or false", json);
}

void decode(element json, int& value) {
  decode_whole(json, value);
}

void decode(element json, std::int64_t& value) {
  decode_whole(json, value);
}

void decode(element json, std::uint32_t& value) {
  decode_whole(json, value);
}

void decode(element json, std::uint64_t& value) {
  if (json.get(value) != simdjson::SUCCESS) decode_whole(json, value);
}

void decode(element json, double& value) {
  // JSON has no NaN; it is written as null.
  value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : as<double>("a number", json);
}

void decode(element json, std::string& value) {
  value = as<std::string_view>("text", json);
}

void decode(element json, RawJson& value) {
  value.text = simdjson::minify(json);
}

void decode(element json, Value& value) {
  using simdjson::dom::element_type;
  switch (json.type()) {
    case element_type::BOOL:
      decode(json, value.emplace<bool>());
      break;
    case element_type::INT64:
      decode(json, value.emplace<std::int64_t>());
      break;
    case element_type::DOUBLE:
      decode(json, value.emplace<double>());
      break;
    case element_type::STRING:
      decode(json, value.emplace<std::string>());
      break;
    default:
      decode(json, value.emplace<RawJson>());
  }
}

bool Reader::take(std::string_view key, element& found) {
  if (next_ != object_.end() && next_.key_equals(key)) {
    found = next_.value();
    ++next_;
  } else if (count_ == object_.size() || object_.at_key(key).get(found) != simdjson::SUCCESS) {
    return false;
  }
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a literal has its terminator.
  taken_.at(count_++) = key.data();
  return true;
}

void Reader::keep_the_rest(UnknownKeys& unknown) const {
  if (count_ == object_.size()) return;
  for (const auto member : object_) {
    if (std::ranges::count(std::span(taken_).first(count_), member.key) > 0) continue;
    decode(member.value, unknown[std::string(member.key)]);
  }
}

void Reader::pass_on(const InputError& error) const {
  throw InputError(fmt::format("{}: {}", taken_.at(count_ - 1), error.what()));
}

}  // namespace gpuvet::json
