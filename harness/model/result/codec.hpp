#pragma once

#include <string>
#include <string_view>

#include "harness/base/json/document.hpp"

/// JSON for results, policies and the messages between processes. Keys that this version does not
/// know survive the round trip. codec.cpp lists the types.
namespace gpuvet {

/// One line, with its newline.
template <class T>
std::string to_json_line(const T& value);

template <class T>
std::string to_json_document(const T& value);

/// Both throw InputError, starting with the source and the keys that lead to the wrong value.
template <class T>
T decoded(const JsonDocument& document);

template <class T>
T from_json_text(std::string_view text, const std::string& source) {
  return decoded<T>(JsonDocument(text, source));
}

}  // namespace gpuvet
