#pragma once

#include <string>
#include <string_view>

#include "harness/util/json.hpp"

namespace gpuvet {

/// Throws InputError, with `source`, the place and the cause, unless `document` fits the schema.
/// For a key that the schema forbids, the message gives the nearest one that it allows.
void require_schema(const Json& document, std::string_view schema_text, const std::string& source);

}  // namespace gpuvet
