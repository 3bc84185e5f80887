#pragma once

#include <fmt/format.h>

#include <string>

namespace gpuvet {

/// A CUuuid or cudaUUID_t as nvidia-smi and CUDA_VISIBLE_DEVICES spell it.
std::string uuid_text(const auto& uuid, bool mig) {
  std::string text = mig ? "MIG" : "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

}  // namespace gpuvet
