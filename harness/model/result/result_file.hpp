#pragma once

#include "harness/base/json/document.hpp"
#include "harness/model/result/result.hpp"

namespace gpuvet {

/// The files that gpuvet reads back. Each has its schema in results-schema/.
enum class FileKind : std::uint8_t { result, baseline, policy };
constexpr auto names(FileKind /*unused*/) {
  return std::array{"result", "baseline", "policy"};
}

/// The JSON of any of them. Log lines may surround a result.
inline JsonDocument stored_json(std::string_view text, const std::string& source) {
  return {text, source, "schema_version"};
}

/// What it is meant as, whether or not it is valid.
FileKind kind_of(const JsonDocument& document);

/// These throw InputError, starting with the source, for another kind of file, a newer major
/// version, and whatever the schema forbids.
void require_format(const JsonDocument& document, FileKind kind);
Result parse_result(std::string_view text, const std::string& source);
Baseline parse_baseline(std::string_view text, const std::string& source);

/// What the schema cannot say. Throws InputError, starting with `source`.
void require_known_gpus(const Result& result, const std::string& source);

}  // namespace gpuvet
