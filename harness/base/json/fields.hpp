#pragma once

#include "harness/base/enum_names.hpp"
#include "harness/base/json/value.hpp"

/// Structs are mapped to JSON and back from one list of their fields. A struct takes part by having
/// an `unknown` member and, in its own namespace, `void fields(auto& field, Struct& value)`.
namespace gpuvet {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Marks a field that is left out while it is empty, false or zero.
struct IfAny {};
inline constexpr IfAny if_any;

}  // namespace gpuvet
