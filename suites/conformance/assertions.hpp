#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include "harness/worker/context.hpp"

namespace gpuvet::conformance {

/// Compares what CUDA does with what it documents, and keeps the account in the record's details.
class Assertions {
 public:
  explicit Assertions(Context& context) : context_(&context) {}

  void expect(const std::string& what, const auto& found, const auto& documented) {
    note(found == documented,
         [&] { return fmt::format("{}: {}, not {}", what, found, documented); });
  }
  void expect_error(const std::string& what, cudaError_t found,
                    std::initializer_list<cudaError_t> documented);
  /// For a call that must work. If it does not, that is noted and the check goes no further.
  void must(cudaError_t result, const char* action);
  /// Fills memory with a kernel, and verifies it with another.
  void expect_usable(Span memory, std::uint32_t seed, const std::string& place);

  /// Ends the check as not applicable unless the GPU has this attribute.
  static void need(cudaDeviceAttr attribute, const char* feature);

  [[nodiscard]] Context& context() const { return *context_; }

 private:
  void note(bool kept, const std::function<std::string()>& describe);

  Context* context_;
  std::int64_t count_ = 0;
  Strings broken_;
};

int current_device();
/// Zero for one that the driver does not know.
int attribute_of_gpu(cudaDeviceAttr attribute);

void run_test(Context& context, void (*test)(Assertions&));

}  // namespace gpuvet::conformance
