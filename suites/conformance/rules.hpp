#pragma once

#include "harness/model/check/descriptor.hpp"

namespace gpuvet::conformance {

/// Completes a check that notes, through Assertions, what CUDA promised and what it did.
inline Descriptor judged_by_assertions(Descriptor check) {
  check.assess = [](const Evidence& evidence) -> Findings {
    const Record& record = evidence.record;
    if (const auto broken = detail_of<std::string>(record, "broken"); !broken.empty()) {
      return {finding("conformance.violated",
                      record.id + " found that CUDA does not behave as documented.",
                      split(broken, '\n'))};
    }
    if (detail_of<std::int64_t>(record, "promises") > 0) return {};
    return {finding("figure.missing", record.id + " ended without testing anything.")};
  };
  return check;
}

}  // namespace gpuvet::conformance
