#pragma once

#include <string>
#include <string_view>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// Throws InputError, starting with `source`, for anything that would not act as it was meant
/// to: an unknown key, a glob that fits no check, a metric that the check lacks.
Policy parse_policy(std::string_view text, const std::string& source, const Catalogue& catalogue);

/// A site's policy with the default tolerances after its own.
Policy with_defaults(Policy site = {});

/// The policy in the file, with the defaults; the defaults alone for an empty path.
Policy load_policy(const std::string& path, const Catalogue& catalogue);

}  // namespace gpuvet
