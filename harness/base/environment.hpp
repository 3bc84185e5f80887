#pragma once

#include <unistd.h>

#include <map>
#include <string>
#include <string_view>

namespace gpuvet {

using Environment = std::map<std::string, std::string>;

inline Environment current_environment() {
  Environment variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const auto equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

/// Empty when the variable is unset.
inline std::string variable(const std::string& name,
                            const Environment& environment = current_environment()) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

}  // namespace gpuvet
