#pragma once

#include <vector>

#include "harness/worker/context.hpp"
#include "suites/compute/matmul.hpp"
#include "suites/compute/precision.hpp"

namespace gpuvet::compute {

struct Batch {
  /// Of each GEMM alone, without its comparison.
  std::vector<double> gemm_seconds;
  double elapsed_seconds = 0;
  double clock_mhz = 0;
};

/// The one in which --inject flips a bit.
inline constexpr std::size_t spoiled_repeat = 20;

/// One GEMM, computed once and then again and again.
class GemmWorkload {
 public:
  /// Makes the operands and computes the first GEMM.
  GemmWorkload(Context& context, const Precision& precision);

  [[nodiscard]] double operations() const;
  [[nodiscard]] Span first() const { return first_.span(); }
  [[nodiscard]] std::span<const std::uint64_t> algorithm() const { return matmul_.algorithm(); }

  /// Holds every element of the first GEMM against the precision's bound.
  void verify_first();
  /// Repeats the GEMM back to back, and compares each repeat with the first.
  Batch repeat(std::size_t gemms) { return repeat(gemms, 1).front(); }
  std::vector<Batch> repeat(std::size_t gemms, int batches);

 private:
  Batch run_batch(std::size_t gemms);
  void inject_wrong_element(std::size_t number);
  /// For a byte of the repeats so far, laid end to end: "repeat 5, row 2, column 7".
  [[nodiscard]] std::string place_of(std::uint64_t position) const;

  Context* context_;
  Precision precision_;
  unsigned order_;
  unsigned depth_;
  Buffer a_;
  Buffer b_;
  Buffer first_;
  Buffer repeat_;
  kernels::Gemm gemm_;
  Matmul matmul_;
  std::vector<Event> events_;
  DeviceValue<kernels::ClockStamps> stamps_before_;
  DeviceValue<kernels::ClockStamps> stamps_after_;
  std::size_t repeats_done_ = 0;
  Stopwatch since_start_;
};

}  // namespace gpuvet::compute
