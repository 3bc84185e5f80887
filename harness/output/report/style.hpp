#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "harness/base/environment.hpp"
#include "harness/model/result/record.hpp"

namespace gpuvet {

struct Style {
  bool colour = false;
  /// The columns that a line may take. With zero, a table's row or the verdict stays on one line,
  /// as programs that read them expect.
  std::size_t width = 0;

  /// Colour on a terminal, unless NO_COLOR is set. The width is COLUMNS, or else the terminal's.
  static Style of(int descriptor);

  [[nodiscard]] std::string paint(Status status, const std::string& text) const {
    constexpr std::array codes{"32", "33", "36", "35", "1;31"};
    if (!colour) return text;
    return std::string("\x1b[") + codes.at(static_cast<std::size_t>(status)) + "m" + text +
           "\x1b[0m";
  }
};

}  // namespace gpuvet
