#pragma once

#include "harness/model/facts/facts.hpp"

namespace gpuvet {

enum class CodeFit : std::uint8_t { machine_code, ptx, none };

/// What a program was built for. Capabilities are as 90.
struct CompiledCode {
  std::vector<int> machine_code;
  std::vector<int> ptx;
  /// Of the toolkit that built it.
  std::string cuda_version;

  static CompiledCode of(const Tool& tool) {
    return {.machine_code = tool.architectures,
            .ptx = tool.ptx_architectures,
            .cuda_version = tool.cuda_toolkit};
  }

  /// How it runs on this GPU, under a driver for that version of CUDA.
  [[nodiscard]] CodeFit fit(const Gpu& gpu, const std::string& driver_cuda_version) const;
  /// Its machine code and its PTX, a line each.
  [[nodiscard]] Strings listing() const;
  /// Evidence for any fit but the first.
  [[nodiscard]] Strings evidence(const Gpu& gpu, const std::string& driver_cuda_version) const;
};

}  // namespace gpuvet
