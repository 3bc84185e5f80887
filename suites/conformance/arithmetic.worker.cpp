#include <random>

#include "kernels/host_rounding.hpp"
#include "suites/conformance/assertions.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::conformance {
namespace {

using kernels::Arithmetic;
using kernels::Atomics;
using kernels::WarpResults;

void test_atomics(Assertions& assertions) {
  const Stream& stream = assertions.context().stream();
  const DeviceValue<Atomics> results(stream);
  assertions.must(kernels::atomics(results.get(), stream.get()), "running atomics");
  const Atomics found = results.read();
  constexpr unsigned threads = Atomics::threads;
  unsigned cubes = 0;
  for (unsigned number = 0; number < threads; ++number) cubes ^= number * number * number;
  assertions.expect("64-bit atomicAdd", found.sum, (1ULL * threads * (threads - 1) / 2) << 20U);
  assertions.expect("atomicAdd on doubles", found.double_count, double{threads});
  assertions.expect("atomicAdd on floats", found.float_count, float{threads});
  assertions.expect("atomicCAS", found.swapped_count, threads);
  assertions.expect("atomicAdd in shared memory", found.shared_count, threads);
  assertions.expect("atomicMax", found.max, threads - 1);
  assertions.expect("atomicXor", found.exclusive_or, cubes);
  assertions.expect("atomicInc", found.wrapped_count, threads % 1000);
}

void test_warps(Assertions& assertions) {
  const Stream& stream = assertions.context().stream();
  const DeviceValue<WarpResults> results(stream);
  assertions.must(kernels::warp_operations(results.get(), stream.get()), "running warp operations");
  const WarpResults found = results.read();
  const auto held_by = [](unsigned lane) { return (lane * lane) + 1; };
  constexpr unsigned sum_of_all = (31 * 32 * 63 / 6) + 32;
  constexpr unsigned every_third_bit = 0x49249249;
  for (unsigned lane = 0; lane < WarpResults::lanes; ++lane) {
    const std::string in_lane = fmt::format(" in lane {}", lane);
    assertions.expect("__shfl_sync" + in_lane, found.from_lane_5[lane], held_by(5));
    // A lane whose source is outside the warp keeps its own value.
    assertions.expect("__shfl_up_sync" + in_lane, found.from_3_below[lane],
                      held_by(lane < 3 ? lane : lane - 3));
    assertions.expect("__shfl_down_sync" + in_lane, found.from_3_above[lane],
                      held_by(lane > 28 ? lane : lane + 3));
    assertions.expect("__shfl_xor_sync" + in_lane, found.butterfly_sum[lane], sum_of_all);
    assertions.expect("__ballot_sync" + in_lane, found.ballot[lane], every_third_bit);
    assertions.expect("__any_sync and __all_sync" + in_lane, found.votes[lane], 1U);
  }
}

/// Every pair of the edges of the format, then random numbers of like size.
template <class Real>
std::vector<Arithmetic<Real>> operands() {
  using Limits = std::numeric_limits<Real>;
  const std::array<Real, 12> edges{0,
                                   -Real{0},
                                   1,
                                   -3,
                                   1 + Limits::epsilon(),
                                   Limits::epsilon() / 2,
                                   Limits::denorm_min(),
                                   Limits::min(),
                                   -Limits::min() / 3,
                                   Limits::max(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN()};
  std::vector<Arithmetic<Real>> cases;
  for (const Real a : edges) {
    for (const Real b : edges) cases.push_back({.a = a, .b = b, .c = -(a * b)});
  }
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the method fixes the operands.
  std::mt19937_64 random(1);
  const auto next = [&] {
    return static_cast<Real>(static_cast<std::int64_t>(random())) / static_cast<Real>(0x1p60);
  };
  while (cases.size() < 512) cases.push_back({.a = next(), .b = next(), .c = next()});
  return cases;
}

template <class Real>
void test_format(Assertions& assertions, const char* format) {
  constexpr std::array operations{"a + b", "a * b", "a / b", "sqrt(|a|)", "a * b + c"};
  constexpr std::array modes{"to nearest", "to zero", "upward", "downward"};
  const Stream& stream = assertions.context().stream();
  std::vector<Arithmetic<Real>> cases = operands<Real>();
  const Span on_host{.data = cases.data(), .bytes = cases.size() * sizeof(Arithmetic<Real>)};
  const Buffer on_device = Buffer::on_device(on_host.bytes);
  stream.copy(on_device.span(), on_host);
  assertions.must(kernels::round_all(on_device.span().as<Arithmetic<Real>>(),
                                     static_cast<unsigned>(cases.size()), stream.get()),
                  "rounding");
  stream.wait();
  stream.copy(on_host, on_device.span());
  stream.wait();
  // As text, NaN equals NaN, and the zeros differ.
  const auto text = [](Real value) {
    return std::isnan(value) ? "NaN" : fmt::format("{:a}", value);
  };
  for (const Arithmetic<Real>& found : cases) {
    const Arithmetic<Real> right = kernels::rounded_on_host(found);
    const std::string with =
        fmt::format("with a = {:a}, b = {:a}, c = {:a}", found.a, found.b, found.c);
    for (std::size_t i = 0; i < operations.size() * modes.size(); ++i) {
      const std::size_t operation = i / modes.size();
      const std::size_t mode = i % modes.size();
      assertions.expect(
          fmt::format("{} {}, {}, {}", format, operations.at(operation), modes.at(mode), with),
          text(found.results[operation][mode]), text(right.results[operation][mode]));
    }
  }
}

void test_rounding(Assertions& assertions) {
  test_format<float>(assertions, "FP32");
  test_format<double>(assertions, "FP64");
}

}  // namespace

void measure_atomics(Context& context) {
  run_test(context, test_atomics);
}

void measure_warp_operations(Context& context) {
  run_test(context, test_warps);
}

void measure_rounding(Context& context) {
  run_test(context, test_rounding);
}

}  // namespace gpuvet::conformance
