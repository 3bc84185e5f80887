#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

// Declared here, since simdjson's header is slow to compile.
namespace simdjson::dom {
class element;  // NOLINT(readability-identifier-naming)
}

namespace gpuvet {

/// JSON as it was read. Every command and process reads through this, so all accept the same.
class JsonDocument {
 public:
  /// Takes comments and any encoding. With `key`, other lines may surround the object that has it.
  /// Throws InputError, starting with `source`, for bad syntax, beyond the limits of json_text.hpp,
  /// and for a key given twice, of which one would be dropped unseen.
  JsonDocument(std::string_view text, std::string source, const std::string& key = {});
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument();

  [[nodiscard]] simdjson::dom::element root() const;
  [[nodiscard]] const std::string& source() const { return source_; }

  /// Whether it is an object with this key.
  [[nodiscard]] bool has(std::string_view key) const;
  /// Nothing if the key is absent, or its value is no text.
  [[nodiscard]] std::optional<std::string> text_at(std::string_view key) const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::string source_;
};

/// Also for 8.0, which some tools write for 8, and which JSON Schema counts as an integer.
std::optional<std::int64_t> whole_number(simdjson::dom::element value);

/// The start of a value's text, for a message.
std::string excerpt(simdjson::dom::element value);

}  // namespace gpuvet
