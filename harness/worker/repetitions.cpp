#include "harness/worker/repetitions.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <stdexcept>

namespace gpuvet {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) seconds_.push_back(run.real_accumulated_time);
    }
  }
  [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }

 private:
  std::vector<double> seconds_;
};

}  // namespace

std::vector<double> run_repetitions(int count, const std::function<double(int)>& sample) {
  // SkipWithError within a repetition aborts some releases of the library, so an error is held
  // here, and the repetitions that remain do nothing.
  std::exception_ptr error;
  int number = 0;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        state.SetIterationTime(error ? 1 : sample(number++));
      } catch (...) {
        error = std::current_exception();
      }
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  benchmark::RegisterBenchmark("sample", body)->UseManualTime()->Iterations(1)->Repetitions(count);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
  if (error) std::rethrow_exception(error);
  if (std::ssize(collector.seconds()) != count) {
    throw std::runtime_error("Google Benchmark did not run the repetitions that were asked for");
  }
  return collector.seconds();
}

}  // namespace gpuvet
