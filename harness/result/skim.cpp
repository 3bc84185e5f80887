#include <simdjson.h>

#include <utility>

#include "harness/result/result_fields.hpp"
#include "harness/result/result_file.hpp"
#include "harness/util/json_text.hpp"

/// A second reader of the same lists of fields. It only has to tell a sound result from anything
/// else, so it has no messages.
namespace gpuvet {
namespace {

using json_fields::is_a;
using simdjson::dom::element;

/// What result.schema.json requires, since a default must not stand in for a missing figure.
template <class T>
constexpr std::string_view required_keys() {
  using std::is_same_v;
  if (is_same_v<T, Result>) return " schema_version tool run node gpus checks verdict ";
  if (is_same_v<T, Tool>) return " version commit cuda_toolkit ";
  if (is_same_v<T, Run>) return " id started seconds level labels ";
  if (is_same_v<T, Node>) return " hostname driver_version ";
  if (is_same_v<T, Gpu>) return " index uuid name pci_bus_id ";
  if (is_same_v<T, Record>) return " id version gpus seconds parameters status metrics findings ";
  if (is_same_v<T, Metric>) return " name unit better value samples ";
  if (is_same_v<T, Finding>) return " code severity summary evidence fix ";
  if (is_same_v<T, Stop>) return " code summary ";
  if (is_same_v<T, Verification>) return " bytes wrong ";
  if (is_same_v<T, TimelineLane>) return " name edges_us ";
  return {};
}

template <class T>
bool read(element json, T& value);

/// Offered each field in turn, it takes the members of an object that are in the usual order at
/// once, and searches for the rest.
class Members {
 public:
  Members(simdjson::dom::object object, std::string_view required)
      : object_(object), next_(object.begin()), required_(required) {}

  void operator()(std::string_view key, auto& value, json_fields::IfAny /*unused*/ = {}) {
    element found;
    if (take(key, found)) sound_ = sound_ && read(found, value);
  }

  [[nodiscard]] bool sound() const { return sound_ && (taken_ == object_.size() || !repeats()); }

 private:
  bool take(std::string_view key, element& found) {
    if (next_ != object_.end() && next_.key() == key) {
      found = next_.value();
      ++next_;
    } else if (taken_ == object_.size() || object_.at_key(key).get(found) != simdjson::SUCCESS) {
      const auto at = required_.find(key);
      if (at != std::string_view::npos && is_whole_word(at, key.size())) sound_ = false;
      return false;
    }
    ++taken_;
    return true;
  }

  [[nodiscard]] bool is_whole_word(std::size_t at, std::size_t size) const {
    return required_.find(' ' + std::string(required_.substr(at, size)) + ' ') !=
           std::string_view::npos;
  }

  [[nodiscard]] bool repeats() const {
    std::set<std::string_view> keys;
    for (const auto member : object_) keys.insert(member.key);
    return keys.size() != object_.size();
  }

  simdjson::dom::object object_;
  simdjson::dom::object::iterator next_;
  std::string_view required_;
  std::size_t taken_ = 0;
  bool sound_ = true;
};

template <class Stored, class T>
bool read_as(element json, T& value) {
  Stored stored{};
  if (json.get(stored) != simdjson::SUCCESS) return false;
  if constexpr (std::is_enum_v<T>) {
    const auto named = from_name<T>(stored);
    value = named.value_or(T{});
    return named.has_value();
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    value = static_cast<T>(stored);
    return std::in_range<T>(stored);
  } else {
    value = stored;
    return true;
  }
}

bool read_value(element json, Value& value) {
  if (json.is_bool()) return read(json, value.emplace<bool>());
  if (json.is_int64()) return read(json, value.emplace<std::int64_t>());
  if (json.is_double()) return read(json, value.emplace<double>());
  if (json.is_string()) return read(json, value.emplace<std::string>());
  value = RawJson{simdjson::minify(json)};
  return true;
}

template <class T>
bool read_list(element json, std::vector<T>& values) {
  simdjson::dom::array array;
  if (json.get(array) != simdjson::SUCCESS) return false;
  // An empty object takes three bytes of text, and a record a thousand of memory.
  if (std::is_class_v<T> && array.size() > most_json_members) return false;
  values.reserve(array.size());
  for (const element each : array) {
    if (!read(each, values.emplace_back())) return false;
  }
  return true;
}

template <class T>
bool read_object(element json, T& value) {
  simdjson::dom::object object;
  if (json.get(object) != simdjson::SUCCESS || object.size() > most_json_members) return false;
  if constexpr (is_a<T, std::map>) {
    for (const auto member : object) {
      if (!read(member.value, value[std::string(member.key)])) return false;
    }
    return value.size() == object.size();
  } else {
    Members members(object, required_keys<T>());
    fields(members, value);
    return members.sound();
  }
}

template <class T>
bool read(element json, T& value) {
  if constexpr (std::is_same_v<T, Value>) {
    return read_value(json, value);
  } else if constexpr (is_a<T, std::optional>) {
    return json.is_null() || read(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    return read_list(json, value);
  } else if constexpr (std::is_enum_v<T> || std::is_same_v<T, std::string>) {
    return read_as<std::string_view>(json, value);
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, bool>) {
    return read_as<T>(json, value);
  } else if constexpr (std::is_integral_v<T>) {
    return read_as<std::int64_t>(json, value);
  } else {
    return read_object(json, value);
  }
}

bool has_usual_head(const Result& result) {
  const std::string& version = result.schema_version;
  return version.starts_with("1.") && parse_integer(version.substr(2)) >= 0 &&
         glob_matches(
             "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]T[0-9][0-9]:[0-9][0-9]:[0-9][0-9]Z",
             result.run.started) &&
         std::ranges::all_of(result.gpus, [](const Gpu& gpu) { return gpu.index >= 0; });
}

}  // namespace

Result skim_result(const std::string& text, const std::string& source) {
  simdjson::dom::parser parser(most_json_bytes);
  element document;
  Result result;
  if (parser.allocate(text.size(), deepest_json_nesting) != simdjson::SUCCESS ||
      parser.parse(text).get(document) != simdjson::SUCCESS || !read(document, result) ||
      !has_usual_head(result)) {
    return parse_result(text, source);
  }
  require_known_gpus(result, source);
  return result;
}

}  // namespace gpuvet
