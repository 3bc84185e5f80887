#pragma once

#include "harness/model/facts/facts.hpp"
#include "kernels/number_format.hpp"

namespace gpuvet::stress {

using kernels::NumberFormat;

inline NumberFormat training_format(const Gpu& gpu) {
  if (capability(gpu) >= 80) return NumberFormat::bf16;
  return capability(gpu) >= 70 ? NumberFormat::fp16 : NumberFormat::fp32;
}

}  // namespace gpuvet::stress
