#include "suites/compute/peaks.hpp"

#include <array>

#include "harness/model/policy/bounds.hpp"
#include "suites/sm_limit.hpp"

namespace gpuvet::compute {
namespace {

using kernels::NumberFormat;

/// Dense operations that one SM does in a clock, a multiply-add counting two. Derived from the
/// peaks in NVIDIA's datasheets and architecture papers. Zero where there is no figure.
struct Architecture {
  int capability;
  /// In the order of NumberFormat: FP64, FP32, TF32, FP16, BF16, FP8, INT8.
  std::array<int, 7> per_clock;
  bool confirmed = true;
};

constexpr std::array<Architecture, 10> architectures{{
    {.capability = 60, .per_clock = {64, 128}},
    {.capability = 61, .per_clock = {8, 256}},
    {.capability = 70, .per_clock = {64, 128, 0, 1024}},
    {.capability = 75, .per_clock = {4, 128, 0, 1024, 0, 0, 2048}},
    {.capability = 80, .per_clock = {128, 128, 1024, 2048, 2048, 0, 4096}},
    {.capability = 86, .per_clock = {4, 256, 512, 1024, 1024, 0, 2048}},
    {.capability = 89, .per_clock = {4, 256, 512, 1024, 1024, 2048, 2048}},
    {.capability = 90, .per_clock = {256, 256, 2048, 4096, 4096, 8192, 8192}},
    {.capability = 100,
     .per_clock = {128, 256, 4096, 8192, 8192, 16384, 16384},
     .confirmed = false},
    {.capability = 120, .per_clock = {4, 256, 512, 1024, 1024, 2048, 2048}, .confirmed = false},
}};

bool is_any_model(const Gpu& gpu, const Strings& models) {
  return std::ranges::any_of(models, [&](const auto& model) { return is_model(gpu, model); });
}

/// Models that have no tensor cores, or are sold with units slowed by an unstated factor.
bool has_no_known_peak(const Gpu& gpu, NumberFormat format) {
  if (is_model(gpu, "CMP")) return true;
  if (format == NumberFormat::fp32) return false;
  if (format == NumberFormat::fp64) return is_any_model(gpu, {"H800", "H20"});
  return is_any_model(gpu, {"H20", "L20", "L2", "*GTX 16*", "* MX*", "* T[4-6]?0*", "* T[12]?00*"});
}

/// Models whose tensor cores run at half rate when they accumulate in FP32.
bool is_halved(const Gpu& gpu, NumberFormat format) {
  const bool accumulates_fp32 = format >= NumberFormat::tf32 && format <= NumberFormat::fp8;
  return accumulates_fp32 && is_any_model(gpu, {"GeForce", "A10G", "L40"});
}

}  // namespace

std::optional<Limit> gemm_limit(const Evidence& evidence, NumberFormat format) {
  const Gpu& gpu = evidence.gpu;
  const auto* known = std::ranges::find(architectures, capability(gpu), &Architecture::capability);
  if (known == architectures.end() || has_no_known_peak(gpu, format)) return std::nullopt;
  const int per_clock = known->per_clock.at(static_cast<std::size_t>(format));
  if (per_clock == 0) return std::nullopt;
  const bool halved = is_halved(gpu, format);
  Limit limit = sm_limit(evidence, halved ? per_clock / 2 : per_clock, 1e12);
  // Halving goes by the model's name, so only the full rate can prove a figure impossible.
  limit.ceiling = sm_limit(evidence, per_clock, 1e12).ceiling;
  limit.confirmed = known->confirmed && (!halved || format != NumberFormat::tf32);
  return limit;
}

int sm_count_by_cores(const Gpu& gpu) {
  const auto* known = std::ranges::find(architectures, capability(gpu), &Architecture::capability);
  if (known == architectures.end() || gpu.mig) return 0;
  return 2 * std::clamp(gpu.cuda_cores, 0, 1 << 24) /
         known->per_clock.at(static_cast<std::size_t>(NumberFormat::fp32));
}

}  // namespace gpuvet::compute
