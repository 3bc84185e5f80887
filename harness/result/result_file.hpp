#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace gpuvet {

/// Holds the text against the schema. Throws InputError, starting with `source`.
Result parse_result(std::string_view text, const std::string& source);

/// Whether a JSON text is meant as a result rather than as a policy.
bool looks_like_result(std::string_view text, const std::string& source);

}  // namespace gpuvet
