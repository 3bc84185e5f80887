#pragma once

#include <string>
#include <string_view>

/// JSON for results, policies and the messages between processes. Keys that this version does not
/// know survive the round trip.
namespace gpuvet {

/// One line, with its newline.
template <class T>
std::string to_json_line(const T& value);

template <class T>
std::string to_json_document(const T& value);

/// Throws InputError, starting with `source`.
template <class T>
T from_json_text(std::string_view text, const std::string& source);

}  // namespace gpuvet
