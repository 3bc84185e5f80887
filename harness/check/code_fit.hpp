#pragma once

#include <algorithm>

#include "harness/result/facts.hpp"

/// Whether compiled code runs on a GPU. Capabilities are as 90.
namespace gpuvet {

/// Machine code serves the later minor versions of its major one.
inline bool machine_code_serves(const std::vector<int>& built, int wanted) {
  return std::ranges::any_of(built,
                             [&](int each) { return each / 10 == wanted / 10 && each <= wanted; });
}

/// PTX serves all that is later.
inline bool ptx_serves(const std::vector<int>& built, int wanted) {
  return std::ranges::any_of(built, [&](int each) { return each <= wanted; });
}

inline Strings code_lines(const std::vector<int>& machine_code, const std::vector<int>& ptx) {
  const auto listed = [](const std::vector<int>& capabilities) {
    Strings texts;
    for (const int each : capabilities) texts.push_back(capability_text(each));
    return texts.empty() ? "none" : join(texts, ", ");
  };
  return {"machine code: " + listed(machine_code), "PTX: " + listed(ptx)};
}

}  // namespace gpuvet
