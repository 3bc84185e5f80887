#pragma once

#include <string>

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// Replaces host names, serials and UUIDs wherever they stand, and drops unknown keys, which may
/// hold more. A name always gets the same stand-in under one `key`, so redacted results can still
/// be compared. Without a key, whoever guesses a name can confirm the guess.
Result redacted(Result result, const std::string& key);

}  // namespace gpuvet
