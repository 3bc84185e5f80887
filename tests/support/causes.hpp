#pragma once

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// The codes of the root causes, each once, notes left out.
inline Strings causes_in(const Result& result) {
  Strings codes;
  for (const Record& record : result.checks) {
    for (const Finding& each : record.findings) {
      if (each.caused_by.empty() && each.severity != Severity::info &&
          std::ranges::count(codes, each.code) == 0)
        codes.push_back(each.code);
    }
  }
  return codes;
}

}  // namespace gpuvet
