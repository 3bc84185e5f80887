#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "harness/base/environment.hpp"
#include "harness/model/result/record.hpp"

namespace gpuvet {

inline bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && variable("TERM") != "dumb";
}

struct Style {
  bool colour = false;

  /// Colour on a terminal, unless NO_COLOR is set.
  static Style of(int descriptor) {
    return {.colour = is_terminal(descriptor) && variable("NO_COLOR").empty()};
  }

  [[nodiscard]] std::string paint(Status status, const std::string& text) const {
    constexpr std::array codes{"32", "33", "36", "35", "1;31"};
    if (!colour) return text;
    return std::string("\x1b[") + codes.at(static_cast<std::size_t>(status)) + "m" + text +
           "\x1b[0m";
  }
};

}  // namespace gpuvet
