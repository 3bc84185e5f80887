#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/text.hpp"

/// Both forms of nvbandwidth's output, as one structure.
namespace gpuvet::nvbandwidth {

struct TestCase {
  std::string name;
  /// As "memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)".
  std::string description;
  std::vector<Strings> matrix;
  bool waived = false;
  /// Why it has no result.
  std::string error;
};

struct Report {
  std::string version;
  std::string driver_version;
  std::string hostname;
  /// As "NVIDIA H200 (00000000:3b:00)", in CUDA's order.
  Strings devices;
  std::vector<TestCase> cases;
  /// What ended the program early.
  std::string error;
};

/// Both throw InputError, starting with `source`.
Report parse_text(std::string_view text, const std::string& source);
Report parse_json(std::string_view text, const std::string& source);

}  // namespace gpuvet::nvbandwidth
