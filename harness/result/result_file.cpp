#include "harness/result/result_file.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/result/codec.hpp"
#include "harness/util/embedded.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/json_schema.hpp"
#include "harness/util/json_text.hpp"

namespace gpuvet {
namespace {

bool has_result_keys(const Json& document) {
  return document.contains("schema_version") || document.contains("verdict") ||
         document.contains("run");
}

}  // namespace

void require_known_gpus(const Result& result, const std::string& source) {
  std::set<int> indices;
  for (const Gpu& gpu : result.gpus) {
    if (!indices.insert(gpu.index).second) {
      throw InputError(fmt::format("{}: two GPUs have the index {}", source, gpu.index));
    }
  }
  for (const Record& record : result.checks) {
    for (const int index : record.gpus) {
      if (!indices.contains(index)) {
        throw InputError(fmt::format("{}: {} names GPU {}, which the result does not list", source,
                                     record.id, index));
      }
    }
  }
}

void require_format(std::string_view text, const FileFormat& format, const std::string& source) {
  const Json document = parse_json(text, source);
  if (!document.contains(format.version_key)) {
    throw InputError(
        fmt::format("{}: not a gpuvet {}: it has no {}", source, format.name, format.version_key));
  }
  const Json& version = document[format.version_key];
  const std::string our_major = split(format.version, '.').front();
  if (version.is_string() && compare_versions(version.get<std::string>(), our_major) > 0) {
    throw InputError(fmt::format("{}: {} {} needs a newer gpuvet; this one reads {}.x", source,
                                 format.version_key, version.get<std::string>(), our_major));
  }
  require_schema(document, embedded::file(std::string(format.name) + ".schema.json"), source);
}

Result parse_result(std::string_view text, const std::string& source) {
  const std::string json = json_among_lines(text, "schema_version", source);
  require_format(
      json, {.name = "result", .version_key = "schema_version", .version = current_schema_version},
      source);
  auto result = from_json_text<Result>(json, source);
  require_known_gpus(result, source);
  return result;
}

bool looks_like_result(std::string_view text, const std::string& source) {
  return has_result_keys(parse_json(json_among_lines(text, "schema_version", source), source));
}

bool looks_like_baseline(std::string_view text, const std::string& source) {
  return parse_json(json_among_lines(text, "schema_version", source), source)
      .contains("baseline_version");
}

}  // namespace gpuvet
