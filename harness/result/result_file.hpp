#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace gpuvet {

/// Holds the text against the schema; log lines may surround it. Throws InputError, starting with
/// `source`.
Result parse_result(std::string_view text, const std::string& source);

/// The same, many times faster, for reading only: unknown keys are dropped. What is not a plain,
/// sound result is handed to parse_result, for its leniency or its message.
Result skim_result(const std::string& text, const std::string& source);

/// What the schema cannot say. Throws InputError, starting with `source`.
void require_known_gpus(const Result& result, const std::string& source);

struct FileFormat {
  /// Its schema is NAME.schema.json.
  const char* name;
  const char* version_key;
  const char* version;
};

/// Throws InputError, starting with `source`, for another kind of file, a newer major version,
/// and whatever the schema forbids.
void require_format(std::string_view text, const FileFormat& format, const std::string& source);

bool looks_like_baseline(std::string_view text, const std::string& source);
/// Whether a JSON text is meant as a result rather than as a policy.
bool looks_like_result(std::string_view text, const std::string& source);

}  // namespace gpuvet
