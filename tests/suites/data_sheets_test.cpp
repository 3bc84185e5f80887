#include "suites/compute/peaks.hpp"
#include "suites/memory_limit.hpp"
#include "tests/support/scratch.hpp"

/// The limits that follow from real deviceQuery output, against NVIDIA's data sheets.
namespace gpuvet {
namespace {

struct Sheet {
  const char* file;
  double gigabytes;
  double fp32_teraflops;
  /// Dense. Zero where the sheet does not give the clock that it assumes.
  double bf16_teraflops;
  /// Hopper's sheets count tensor work at a clock below the rated one.
  int tensor_clock_mhz = 0;
};
constexpr Sheet sheets[] = {{"a100sxmx4", 2039, 19.5, 312},     {"h100nvlx2", 3900, 60, 0},
                            {"h100sxmx8", 3350, 67, 989, 1830}, {"l4", 300, 30.3, 121},
                            {"l40s", 864, 91.6, 362},           {"rtx3090", 936, 35.6, 71}};

Gpu first_gpu_in(const std::string& text) {
  const auto after = [&](const std::string& label) {
    return text.substr(text.find(label) + label.size());
  };
  const auto number = [&](const std::string& label) { return std::stoi(after(label)); };
  return {.name = split(after("Device 0: \""), '"').front(),
          .compute_capability = words(after("Minor version number:")).front(),
          .sm_count = std::stoi(text.substr(text.find(") Multiprocessors") - 3)),
          .memory_bus_bits = number("Memory Bus Width:"),
          .rated_sm_clock_mhz = number("GPU Max Clock rate:"),
          .rated_memory_clock_mhz = number("Memory Clock rate:")};
}

TEST(DataSheets, AgreeWithTheComputedLimitsWithinFourPercent) {
  const std::string folder = SOURCE_FOLDER "/../shared/field-data/devicequery/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "The field data is not at " << folder;
  for (const Sheet& sheet : sheets) {
    SCOPED_TRACE(sheet.file);
    Result result{.gpus = {first_gpu_in(read_file(folder + sheet.file + ".txt"))}};
    const Record record{.gpus = {0}};
    const Policy policy;
    const Evidence evidence = evidence_for(result, record, policy);
    const auto peak = [&](kernels::NumberFormat format) {
      return compute::gemm_limit(evidence, format).value_or(Limit{}).peak;
    };
    EXPECT_NEAR(memory_limit(evidence).value_or(Limit{}).peak / sheet.gigabytes, 1, 0.04);
    EXPECT_NEAR(peak(kernels::NumberFormat::fp32) / sheet.fp32_teraflops, 1, 0.04);
    if (sheet.bf16_teraflops == 0) continue;
    if (sheet.tensor_clock_mhz > 0) result.gpus.front().rated_sm_clock_mhz = sheet.tensor_clock_mhz;
    EXPECT_NEAR(peak(kernels::NumberFormat::bf16) / sheet.bf16_teraflops, 1, 0.04);
  }
}

}  // namespace
}  // namespace gpuvet
