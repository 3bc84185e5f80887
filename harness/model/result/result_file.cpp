#include "harness/model/result/result_file.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/base/embedded.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/json/schema.hpp"
#include "harness/model/result/codec.hpp"

namespace gpuvet {
namespace {

void require_version(const JsonDocument& document, FileKind kind, const char* key,
                     const char* ours) {
  if (!document.has(key)) {
    throw InputError(
        fmt::format("{}: not a gpuvet {}: it has no {}", document.source(), name_of(kind), key));
  }
  const std::string version = document.text_at(key).value_or("");
  const std::string our_major = split(ours, '.').front();
  if (compare_versions(version, our_major) > 0) {
    throw InputError(fmt::format("{}: {} {} needs a newer gpuvet; this one reads {}.x",
                                 document.source(), key, version, our_major));
  }
}

template <FileKind Kind>
const JsonSchema& schema() {
  static const JsonSchema compiled(
      embedded::file("results-schema/" + name_of(Kind) + ".schema.json"));
  return compiled;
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

FileKind kind_of(const JsonDocument& document) {
  if (document.has("schema_version") || document.has("verdict") || document.has("run"))
    return FileKind::result;
  return document.has("baseline_version") ? FileKind::baseline : FileKind::policy;
}

void require_format(const JsonDocument& document, FileKind kind) {
  switch (kind) {
    case FileKind::result:
      require_version(document, kind, "schema_version", current_schema_version);
      schema<FileKind::result>().require(document);
      break;
    case FileKind::baseline:
      require_version(document, kind, "baseline_version", current_baseline_version);
      schema<FileKind::baseline>().require(document);
      break;
    case FileKind::policy:
      schema<FileKind::policy>().require(document);
  }
}

Result parse_result(std::string_view text, const std::string& source) {
  const JsonDocument document = stored_json(text, source);
  require_format(document, FileKind::result);
  auto result = decoded<Result>(document);
  require_known_gpus(result, source);
  return result;
}

Baseline parse_baseline(std::string_view text, const std::string& source) {
  const JsonDocument document(text, source);
  require_format(document, FileKind::baseline);
  return decoded<Baseline>(document);
}

}  // namespace gpuvet
