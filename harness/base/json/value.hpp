#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace gpuvet {

/// JSON kept as its text, so that headers need not include the parser.
struct RawJson {
  std::string text;
  bool operator==(const RawJson&) const = default;
};

using Value = std::variant<bool, std::int64_t, double, std::string, RawJson>;
using Values = std::map<std::string, Value>;

/// The keys of a stored object that this version does not know. They are written back as read.
using UnknownKeys = std::map<std::string, RawJson>;

}  // namespace gpuvet
