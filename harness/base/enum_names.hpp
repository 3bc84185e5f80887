#pragma once

#include <optional>
#include <string>
#include <string_view>

/// An enum gets its spelling from a function `names(Enum)` beside it, which returns an array in
/// the order of the enumerators.
namespace gpuvet {

template <class Enum>
std::string name_of(Enum value) {
  return names(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto all = names(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (name == all[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gpuvet
