#include "suites/conformance/assertions.hpp"

namespace gpuvet::conformance {
namespace {

/// Ends a test whose failed assertion is in the record already.
struct AssertionEnded : std::exception {};

std::string error_text(cudaError_t error) {
  return fmt::format("{} ({})", cudaGetErrorName(error), static_cast<int>(error));
}

}  // namespace

void Assertions::note(bool kept, const std::function<std::string()>& describe) {
  constexpr std::size_t most_lines = 16;
  context_->detail("promises", ++count_);
  if (kept || broken_.size() == most_lines) return;
  broken_.push_back(describe());
  context_->detail("broken", join(broken_, "\n"));
}

void Assertions::expect_error(const std::string& what, cudaError_t found,
                              std::initializer_list<cudaError_t> documented) {
  cudaGetLastError();
  note(std::ranges::count(documented, found) > 0, [&] {
    return fmt::format("{}: {}, not {}", what, error_text(found), error_text(*documented.begin()));
  });
}

void Assertions::must(cudaError_t result, const char* action) {
  try {
    require(result, action);
  } catch (const Stopped& stopped) {
    // A fault of the GPU, or a lack of memory, is that and not a failed assertion.
    if (stopped.stop().code != "cuda.error") throw;
    note(false, [&] { return stopped.stop().evidence.front(); });
    throw AssertionEnded();
  }
}

void Assertions::expect_usable(Span memory, std::uint32_t seed, const std::string& place) {
  const Pattern pattern{.seed = seed};
  context_->device().fill(memory, pattern);
  context_->verifier().verify(memory, pattern, place + ", offset");
  note(true, nullptr);
}

void Assertions::need(cudaDeviceAttr attribute, const char* feature) {
  if (attribute_of_gpu(attribute) != 0) return;
  throw Stopped({.code = "check.not_applicable",
                 .summary = fmt::format("This GPU or system has no {}.", feature)});
}

int current_device() {
  int device = 0;
  require(cudaGetDevice(&device), "asking for the GPU");
  return device;
}

int attribute_of_gpu(cudaDeviceAttr attribute) {
  int value = 0;
  if (cudaDeviceGetAttribute(&value, attribute, current_device()) != cudaSuccess)
    cudaGetLastError();
  return value;
}

void run_test(Context& context, void (*test)(Assertions&)) {
  Assertions assertions(context);
  try {
    test(assertions);
  } catch (const AssertionEnded&) {
    context.detail("ended_early", true);
  }
}

}  // namespace gpuvet::conformance
