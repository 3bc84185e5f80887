#include "harness/result/result_file.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/result/codec.hpp"
#include "harness/util/embedded.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/json_schema.hpp"

namespace gpuvet {
namespace {

bool has_result_keys(const Json& document) {
  return document.contains("schema_version") || document.contains("verdict") ||
         document.contains("run");
}

/// What the schema cannot say.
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

}  // namespace

Result parse_result(std::string_view text, const std::string& source) {
  const Json document = parse_json(text, source);
  if (!has_result_keys(document)) {
    throw InputError(source + ": not a gpuvet result: it has no schema_version");
  }
  const Json version = document.value("schema_version", Json());
  const std::string our_major = split(current_schema_version, '.').front();
  if (version.is_string() && compare_versions(version.get<std::string>(), our_major) > 0) {
    throw InputError(fmt::format("{}: schema version {} needs a newer gpuvet; this one reads {}.x",
                                 source, version.get<std::string>(), our_major));
  }
  require_schema(document, embedded::file("result.schema.json"), source);
  auto result = from_json_text<Result>(text, source);
  require_known_gpus(result, source);
  return result;
}

bool looks_like_result(std::string_view text, const std::string& source) {
  return has_result_keys(parse_json(text, source));
}

}  // namespace gpuvet
