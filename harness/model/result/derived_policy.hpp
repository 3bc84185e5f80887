#pragma once

#include <string>

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// A policy, as commented JSON, that expects what this node has. Throws InputError, starting
/// with `source`, unless the node passed.
std::string derive_policy_text(const Result& good, const std::string& source);

}  // namespace gpuvet
