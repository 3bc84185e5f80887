#pragma once

#include "harness/base/json/document.hpp"

namespace gpuvet {

/// A JSON Schema that keeps to the keywords of draft 4.
class JsonSchema {
 public:
  explicit JsonSchema(std::string_view text);
  JsonSchema(const JsonSchema&) = delete;
  JsonSchema& operator=(const JsonSchema&) = delete;
  ~JsonSchema();

  /// Throws InputError, with the source, the place and the cause, unless the document fits. For a
  /// key that the schema forbids, the message gives the nearest one that it allows.
  void require(const JsonDocument& document) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace gpuvet
