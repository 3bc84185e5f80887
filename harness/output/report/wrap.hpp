#pragma once

#include <string>

#include "harness/base/text.hpp"

namespace gpuvet {

/// `lead`, then `text` made printable and folded under its own start, then a newline. Words are
/// never cut, so paths can be copied.
inline std::string wrapped(const std::string& lead, const std::string& text) {
  constexpr std::size_t width = 100;
  std::string lines = lead;
  std::size_t column = lead.size();
  for (const std::string& word : split(printable(text), ' ')) {
    if (column > lead.size()) {
      const bool fits = column + 1 + word.size() <= width;
      lines += fits ? " " : "\n" + std::string(lead.size(), ' ');
      column = fits ? column + 1 : lead.size();
    }
    lines += word;
    column += word.size();
  }
  return lines + '\n';
}

}  // namespace gpuvet
